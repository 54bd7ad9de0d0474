"""The agent's own sentences, in English and Chinese."""

from edge_agent.types import Language

_MESSAGES = {
    "empty": (
        "I didn't get a question. Try asking what I can do.",
        "我没有收到问题。可以问我能做什么。",
    ),
    "too_long": (
        "That is longer than the {limit} characters I can take. Please ask it more briefly.",
        "问题超过了 {limit} 个字符，请说得简短一些。",
    ),
    "declined": (
        'Sorry, I can\'t help with that. Ask "What can you do?" to hear what I can.',
        "抱歉，这个我帮不上忙。可以问我“你能做什么”。",
    ),
    "static": (
        "I can only give stock answers at the moment, and I have none for that. Please try again later.",
        "我现在只能给出固定的回答，其中没有这个问题的答案，请稍后再试。",
    ),
    "needs_model": (
        "I haven't changed anything: without the model, that takes a rule. Try again later, or add one.",
        "我没有做任何更改：不使用模型时，这个操作需要一条规则。请稍后再试，或添加规则。",
    ),
    "unchanged": ("I haven't changed anything.", "我没有做任何更改。"),
    "not_ordered": (
        "I haven't changed anything, since you didn't ask me to.",
        "你没有要求我操作，所以我没有做任何更改。",
    ),
    "not_now": (
        "I can't schedule that, so I haven't done it. Ask me again when it is time.",
        "我不能定时执行，所以没有操作。请到时候再告诉我。",
    ),
    "statement": (
        'I see. If you want me to keep that, start with "Remember that".',
        "知道了。如果要我记下来，请以“记住”开头。",
    ),
    "nothing_pending": ("All right. Nothing is waiting for your answer.", "好的，现在没有需要确认的事。"),
    "missing": ("Which {argument}?", "请问是哪个{argument}？"),
    "missing_amount": ("What {argument}?", "请问{argument}是多少？"),
    "missing_count": ("How many {argument}?", "请问要多少{argument}？"),
    "missing_choice": ("Which {argument}: {options}?", "请问是哪个{argument}：{options}？"),
    "confirm": ("Shall I go ahead with “{action}”? Say yes or no.", "要执行“{action}”吗？请回答“是”或“否”。"),
    "confirm_flag": (
        "This needs your confirmation: {action}. "
        "Ask again with --yes, or in a session so that you can say yes.",
        "这个操作需要确认：{action}。请加上 --yes 再问一次，或在会话中回答“是”。",
    ),
    "withdrawn": ("As you asked, I left out “{words}”.", "按你的意思，没有执行“{words}”。"),
    "not_needed": ("So I skipped “{words}”.", "所以没有执行“{words}”。"),
    "unsettled": (
        "I couldn't tell whether “{words}” holds, so I did nothing that depends on it.",
        "无法判断“{words}”是否成立，所以没有执行相应的操作。",
    ),
    "skipped": ("Because of that, I skipped “{words}”.", "因此没有执行“{words}”。"),
    "no_tool": ("I couldn't work out how to do “{words}”.", "我不知道如何完成“{words}”。"),
    "no_findings": ("No source has anything on this.", "各个来源都没有相关内容。"),
    "disagree": (
        "The sources disagree: {one} says “{says}”, but {other} says “{but}”.",
        "来源之间不一致：{one} 说“{says}”，而 {other} 说“{but}”。",
    ),
    "source_failed": ("I couldn't search {source}.", "无法搜索 {source}。"),
    "not_searched": ("I ran out of steps before “{question}”.", "步数已用完，没有查找“{question}”。"),
    "done": ("Done: {action}.", "已完成：{action}。"),
    "or": (" or ", " 还是 "),
    "yes": ("yes", "是"),
    "no": ("no", "否"),
    "nothing": ("nothing found", "没有结果"),
    "failed": ("I couldn't do that. {hint}", "没能完成。{hint}"),
    "handoff": ("I'm passing this to a person: {reason}", "这件事已转交人工处理：{reason}"),
    "step_limit": ("I stopped after {limit} steps without finishing.", "执行了 {limit} 步仍未完成，已停止。"),
    "interrupted": ("I was interrupted, so the rest is not done.", "处理被中断，其余部分没有完成。"),
}


def message(name: str, language: Language, **values: object) -> str:
    return _MESSAGES[name][language == "zh"].format(**values)
