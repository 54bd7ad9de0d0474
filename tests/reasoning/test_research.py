import threading

from edge_agent import tool


def source(name, *texts, meeting=None):
    @tool(read_only=True, name=name)
    def search(query: str) -> list[str]:
        """Search."""
        if meeting:
            meeting.wait(4)
        return [text for text in texts if any(word in text for word in query.split() if word[4:])]

    return search


def test_sources_are_searched_side_by_side_and_disagreement_is_named(agent_with):
    meeting = threading.Barrier(2)
    manual = source("manual", "Change the filter every 6 months.", "The pump draws 40 W.", meeting=meeting)
    wiki = source("wiki", "A filter lasts 3 months.", "It draws 40 W when running.", meeting=meeting)
    answer = agent_with(manual, wiki).run(
        "How long does a filter last? What draws power?", level=2, mode="research"
    )
    assert answer.text.splitlines() == [
        "How long does a filter last:",
        "- Change the filter every 6 months. [manual]",
        "- A filter lasts 3 months. [wiki]",
        "The sources disagree: manual says “6 months”, but wiki says “3 months”.",
        "What draws power:",
        "- The pump draws 40 W. [manual]",
        "- It draws 40 W when running. [wiki]",
    ]


def test_notes_and_memory_are_sources_and_a_denial_is_a_disagreement(agent_with, tmp_path):
    (tmp_path / "cabin.md").write_text("Dogs are allowed in the cabin.")
    agent = agent_with(settings=f"notes = '{tmp_path}'")
    agent.run("Remember that dogs are not allowed in the cabin", level=2)
    text = agent.run("Research dogs in the cabin", level=2).text
    assert all(part in text for part in ("[cabin.md]", "[recall]", "The sources disagree"))


def test_a_broken_source_is_named_and_a_changing_tool_is_no_source(agent_with):
    called = []

    @tool(read_only=True)
    def archive(query: str) -> str:
        """Search the archive."""
        raise OSError

    @tool
    def purge(query: str) -> None:
        """Delete what matches."""
        called.append(query)

    answer = agent_with(archive, purge).run("Research old invoices", level=2, confirmed=True)
    assert (answer.status, called) == ("no_data", [])
    assert "I couldn't search archive." in answer.text
