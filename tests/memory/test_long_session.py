from dataclasses import replace

from support import DONE, NOW, Scripted

from edge_agent import Agent, tool
from edge_agent.llm import decoder
from edge_agent.llm.engine import Weights


@tool(read_only=True)
def shelf_count(shelf: int) -> str:
    """Count the jars on a shelf."""
    return "Plum jam, pickled beans and quince jelly. " * 40


def test_200_turns_stay_within_the_token_budget_and_keep_the_first(home, model_path, monkeypatch):
    home.mkdir()
    (home / "settings.toml").write_text("deadline_s = 120\n")
    with Agent(tools=[shelf_count]) as agent:
        agent.run("My bike lock code is 7310", session="s", now=NOW, level=2)
        for shelf in range(198):
            agent.run(f"Count the jars on shelf {shelf}", session="s", now=NOW, level=2)

    real, counted = decoder.TunedDecoder(Weights(model_path), 1), []
    fit = decoder.fit

    def counting_fit(prompt, count, limit):
        fitted = fit(prompt, count, limit)
        counted.append((count(prompt), count(fitted), limit))
        return fitted

    monkeypatch.setattr(decoder, "fit", counting_fit)
    for strategy in ("window+summary", "whole"):
        (home / "settings.toml").write_text(f'deadline_s = 120\n[memory]\nstrategy = "{strategy}"\n')
        model = Scripted(DONE)
        with Agent(tools=[shelf_count], model=model) as agent:
            agent.run("数一数架子上的果酱。" * 150, session="s", now=NOW, level=2)
            answer = agent.run("What is my bike lock code?", session="s", now=NOW, use_cache=False)
        assert answer.text == "Your bike lock code is 7310."
        assert real.complete(replace(model.prompts[0], draft=()), float("inf"))
        offered, shown, limit = counted.pop()
        assert shown <= limit < decoder.CONTEXT_TOKENS < offered
