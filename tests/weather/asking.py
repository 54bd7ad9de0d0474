"""A made-up week in Bergen and Oslo, and a way to ask about it as the rules would."""

import json
import re

from weather.replies import at, load, open_meteo

from edge_agent.base.settings import Settings
from edge_agent.language.clause import Clause
from edge_agent.language.marking import mark
from edge_agent.language.text import clean, language_of
from edge_agent.tools.tool import Context
from edge_agent.weather.pack import PACK
from edge_agent.weather.station import Station

# Monday 2 June 2031 onwards: low, high, chance, mm an hour from 13:00 to 16:00, wind, WMO code, UV.
WEEK = [
    (10, 18, 5, 0, 10, 2, 4),
    (9, 14, 94, 4, 42, 63, 1),
    (18, 31, 0, 0, 8, 0, 8),
    (12, 20, 45, 0.5, 15, 95, 3),
    (-3, 1, 70, 1, 20, 73, 1),
    (14, 23, 30, 0, 14, 1, 5),
    (13, 21, 10, 0, 12, 3, 2),
]


def week(place, warmer_c=0):
    hours = [(day, hour) for day in WEEK for hour in range(24)] + [(WEEK[-1], 0)]
    reply = open_meteo(
        place=place,
        temperature_2m=[day[1 if 10 <= hour < 18 else 0] + warmer_c for day, hour in hours],
        precipitation_probability=[day[2] if hour > 1 else 0 for day, hour in hours],
        precipitation=[day[3] if 13 < hour <= 16 else 0 for day, hour in hours],
        wind_speed_10m=[day[4] for day, _ in hours],
        weather_code=[day[5] if day[5] <= 3 or 13 < hour <= 16 else 3 for day, hour in hours],
        uv_index=[day[6] for day, _ in hours],
        relative_humidity_2m=[80 if day[3] else 50 for day, _ in hours],
    )
    reply["hourly_units"]["relative_humidity_2m"] = "%"
    return reply


class Asker:
    """One session. With `args`, it calls the tool as a model might; without, as the rule does."""

    def __init__(self, paths, **values):
        self.settings = Settings(
            paths, {key: value for key, value in ({"home": "Bergen"} | values).items() if value}
        )
        self.station = Station.of(self.settings)
        self.state = {}

    def with_week(self):
        for name, warmer_c in (("Bergen", 0), ("Oslo", 3)):
            place = self.station.locate(name).place
            load(self.station, week(place, warmer_c), place=place)
        return self

    def context(self, question, hour=9, **more):
        question = clean(question)
        return Context(question, language_of(question), at(hour), self.settings, state=self.state, **more)

    def calls(self, question):
        """The arguments that the rules give, for each clause that they read."""
        context = self.context(question)
        return [arguments(context, clause) for clause in PACK.read(context, (), (0, len(context.question)))]

    def __call__(self, question, args=None, **more):
        if args is None:
            (args,) = self.calls(question)
        tool = PACK.tools[0]
        result = tool.invoke(tool.validate(args), self.context(question, **more))
        self.state = json.loads(json.dumps(self.state | result.state))
        return result

    def misses(self, table):
        """The questions whose answers lack the verdict or the pattern beside them."""
        wrong = []
        for question, verdict, words in table:
            self.state = {}
            result = self(question)
            if (result.status, result.verdict) != ("answered", verdict) or not re.search(words, result.text):
                wrong.append((question, result.verdict, result.text))
        return wrong

    def read(self, question, words=None, **options):
        """Call the tool as a reader's clause would, with these stretches and options."""
        context = self.context(question)
        return self(
            question,
            arguments(context, Clause("call", 0, len(context.question), "weather", options, words or {})),
        )

    def query(self, language="en", hour=9, **args):
        """Call the tool with no question at all, in a session of its own unless it `follows`."""
        self.state = self.state if args.get("follows") else {}
        return self({"en": "", "zh": "天"}[language], args, hour=hour)


def arguments(context, clause):
    """A clause as binding hands it to the tool."""
    clause = PACK.bind(context, clause, [*mark(context.question, context.now), *PACK.mark(context)])
    said = {name: [context.question[a:b] for a, b in spans] for name, spans in clause.words.items()}
    args = {name: said[name] for name in ("place", "when") if name in said}
    args |= {name: " ".join(said[name]) for name in ("threshold", "length") if name in said}
    return args | clause.options | ({"follows": True} if clause.follows else {})


def entries(result, *fields):
    """Each look-up as a tuple of the named fields; `name` and `day` are short for the place and start."""
    rows = [
        entry
        | {
            "name": entry["place"] and entry["place"]["name"],
            "day": entry["start"] and int(entry["start"][8:10]),
        }
        for entry in result.report["weather"]
    ]
    return [tuple(row[field] for field in fields) for row in rows]
