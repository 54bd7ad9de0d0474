from edge_agent.language.text import clean
from edge_agent.llm.model import Prompt
from edge_agent.llm.spelling import Speller
from edge_agent.llm.transcript import Reply, TokenTranscript
from training.decoder.curriculum import curriculum
from training.decoder.packing import Lesson, script_of
from training.decoder.toolkits import load_kits

BYTES = Speller(str.encode)


class Replay:
    """A pen that makes the choices of a training script, as a perfect model would."""

    def __init__(self, script):
        self.choices = iter(script.tokens[at] for at, _ in script.choices)

    def write(self, tokens):
        pass

    def choose(self, allowed, wanted, leaning):
        token = next(self.choices)
        assert token in allowed
        return token


def test_a_model_that_learnt_its_lessons_would_decode_their_calls():
    asks = [ask for kit in load_kits() for ask in kit.asks if ask.call][::12]
    right = 0
    for ask in asks:
        prompt = Prompt(clean(ask.text), (ask.tool,))
        if taught := script_of(BYTES, Lesson(prompt, Reply((ask.call,)))):
            right += TokenTranscript(BYTES, prompt).reply(Replay(taught[1])).calls == (ask.call,)
    # The rest have a value that is not in the request's own words, such as "15 grand".
    assert right > 0.93 * len(asks)


def test_the_curriculum_is_seeded():
    first, again, other = ([pack.tokens for pack in curriculum(BYTES, 3000, seed)] for seed in (1, 1, 2))
    assert first == again != other
