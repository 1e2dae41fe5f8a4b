# From the top of the repository:
#   docker build -f docker/Dockerfile -t envqa . && docker run --rm -it envqa
FROM ubuntu:24.04

COPY docker/packages.txt /tmp/packages.txt
RUN apt-get update \
    && grep -v '^#' /tmp/packages.txt | xargs apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*

USER ubuntu
COPY --chown=ubuntu . /home/ubuntu/envqa
WORKDIR /home/ubuntu/envqa
RUN PIP_NO_CACHE_DIR=1 make setup
ENV PATH=/home/ubuntu/envqa/.venv/bin:$PATH
CMD ["make", "demo"]
