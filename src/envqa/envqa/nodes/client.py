"""A blocking client of the running system, for programs that have no node of their own."""

import json
import os
from typing import Any

import rclpy
from envqa_interfaces import srv
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger
from typing_extensions import Self

from envqa.nodes import ask_messages
from envqa.query.queries import Query
from envqa.records import InputError
from envqa.records.answers import Answer, Question

START_UP_SECONDS = 60.0


class Client:
    def __init__(self, namespace: str = "") -> None:
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        try:
            self.node = rclpy.create_node(
                f"envqa_client_{os.getpid()}",
                namespace=namespace,
                context=self._context,
                start_parameter_services=False,
            )
        except InvalidNamespaceException:
            self._context.try_shutdown()
            raise InputError(f"{namespace!r} is not a ROS namespace such as /robot1") from None
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._ask = self.node.create_client(srv.Ask, "ask")
        self._query = self.node.create_client(srv.Query, "query")
        self._flush = self.node.create_client(Trigger, "recorder/flush")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    def spin_once(self, seconds: float) -> None:
        """Run a callback of a subscription or timer that was added to `node`."""
        self._executor.spin_once(seconds)

    def wait_for_qa(self, seconds: float) -> None:
        self._wait_for(self._ask, seconds)

    def ask(self, question: Question) -> Answer:
        return ask_messages.answer_from(self._call(self._ask, ask_messages.request_from(question)))

    def query(self, question: Question, query: Query | None) -> Answer:
        """With its query and its rows. A `query` takes the place of the question's text."""
        request = ask_messages.table_request_from(question, query)
        return ask_messages.table_answer_from(self._call(self._query, request))

    def flush_recorder(self) -> dict[str, int]:
        """Returns once everything that has been delivered to the recorder can be asked about.

        The result is how many messages it has had so far, on each of the project's topics that has a publisher.
        """
        response = self._call(self._flush, Trigger.Request())
        if not response.success:
            raise InputError(response.message)
        return dict(json.loads(response.message))

    def _wait_for(self, service: Any, seconds: float) -> None:
        if not service.wait_for_service(seconds):
            name = self.node.resolve_service_name(service.srv_name)
            raise InputError(
                f"nothing serves {name} in ROS domain {self._context.get_domain_id()}; "
                "start it with `envqa up`, or give --memory or --from"
            )

    def _call(self, service: Any, request: Any) -> Any:
        self._wait_for(service, START_UP_SECONDS)
        future = service.call_async(request)
        while not future.done():
            self._executor.spin_until_future_complete(future, timeout_sec=0.5)
            if not future.done() and not service.service_is_ready():
                raise InputError(f"{self.node.resolve_service_name(service.srv_name)} went away before it replied")
        return future.result()
