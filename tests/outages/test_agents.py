"""Agents whose operator is killed or restarted while they work."""

from reeve.api.kubernetes.kinds import Kind
from tests.support.cluster import eventually
from tests.support.example_services import approve, ask, planners, refund_agent, refunded, serve
from tests.support.outages import kill_leader, operator_down, wait_for_operator
from tests.support.wheels import serve_in

PYDANTIC_AI = """
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
import reeve_worker.pydantic_ai

model = OpenAIChatModel("small", provider=OpenAIProvider(base_url="http://model:8080/v1", api_key="none"))
run = reeve_worker.pydantic_ai.planner(Agent(model, instructions="Help the customer."))
"""


def test_one_refund_when_the_operator_is_killed_in_each_round(space):
    serve(space, "ledger", "model")
    space.apply(*refund_agent(prompt="Refund order 7 twice."))
    ask(space, "ledger", "hold", "PUT")
    for round_ in (1, 2, 3):
        eventually(lambda round_=round_: len(planners(space)) >= round_, f"round {round_}")
        # In the first round, the refund is on its way.
        eventually(lambda: refunded(space), "the request to arrive")
        assert "finishedAt" not in space.status
        kill_leader()
        ask(space, "ledger", "hold", "DELETE")
    wait_for_operator()
    assert (space.finish()["phase"], refunded(space), len(ask(space, "model", ""))) == ("Succeeded", [7], 3)


def test_a_pydantic_ai_agent_waits_for_a_person_with_no_pod_across_a_restart(files_space):
    space = files_space
    serve(space, "ledger", "model")
    serve_in(space, network=["services"])
    refund, planner, flow = refund_agent(gated=True)
    planner["spec"]["run"] = {"python": PYDANTIC_AI, "requirements": ["pydantic-ai-slim[openai]"]}
    space.apply(refund, planner, flow)
    assert space.until(lambda status: status.get("phase") in ("Waiting", "Failed"))["phase"] == "Waiting"
    with operator_down():
        # The planner's pod ends by itself, a moment after its final report.
        eventually(
            lambda: [pod["status"]["phase"] for pod in space.all(Kind.POD, workflow="refund")] in ([], ["Succeeded"]),
            "the planner's pod to end",
        )
        assert refunded(space) == []
    approve(space, "refund")
    status = space.finish()
    assert (status["output"].startswith("Done: "), status["usage"]["tokens"], refunded(space)) == (True, 220, [4711])
    roles = [[message["role"] for message in request["messages"]] for request in ask(space, "model", "")]
    assert roles == [["system", "user"], ["system", "user", "assistant", "tool"]]
