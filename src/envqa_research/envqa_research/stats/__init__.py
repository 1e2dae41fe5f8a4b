"""What a collection of videos holds, in the figures of Env-QA's supplement (Gao et al., 2021, sections B and C.2)."""
