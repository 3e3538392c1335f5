"""Writes a match up as a report whose every sentence agrees with the score."""

import random
from typing import NamedTuple

from ingest.kinds.contentfeed.sandbox.tennis import phrases
from ingest.kinds.contentfeed.sandbox.tennis.season import Match, Set

NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


class MatchReport(NamedTuple):
    title: str
    summary: str
    search_description: str
    body_text: str


def write_up(match: Match) -> MatchReport:
    chance = random.Random(match.wording)
    facts = _facts(match)
    shape = _shape(match)

    def say(choices: list[str]) -> str:
        return chance.choice(choices).format_map(facts)

    paragraphs = [f"{say(phrases.OPENINGS[shape])} {say(phrases.SCENES)}"]
    unused = {kind: chance.sample(ways, len(ways)) for kind, ways in phrases.SETS.items()}
    for nth, each in zip(("first", "second", "third"), match.sets, strict=False):
        ways = unused[_kind(each)]
        ways.append(ways.pop(0))
        paragraphs.append(_describe(ways[-1], nth, each, match))
    paragraphs.append(say(phrases.FIGURES))
    if chance.random() < 0.7:
        paragraphs.append(say(phrases.QUOTES))
    paragraphs.append(say(phrases.CLOSINGS[match.round]))
    return MatchReport(
        title=say(phrases.HEADLINES["final" if match.round == "final" else shape]),
        summary=say(phrases.SUMMARIES),
        search_description="{W} beat {L} {score} in the {event} {round}.".format_map(facts),
        body_text="\n\n".join(paragraphs),
    )


def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if minutes < 100:
        return f"{minutes} minutes"
    whole = "an hour" if hours == 1 else f"{NUMBERS[hours]} hours"
    return f"{whole} and {_spelled(rest)} minute{'s' * (rest > 1)}" if rest else whole


def _spelled(number: int) -> str:
    return NUMBERS[number] if number < len(NUMBERS) else str(number)


def _shape(match: Match) -> str:
    first = match.sets[0]
    if len(match.sets) == 3:
        return "comeback" if first.won < first.lost else "decider"
    if any(each.tiebreak is not None for each in match.sets):
        return "tight"
    return "rout" if sum(each.lost for each in match.sets) <= 4 else "straight"


def _kind(each: Set) -> str:
    return {3: "break", 4: "break", 5: "late", 6: "tiebreak"}.get(min(each.won, each.lost), "easy")


def _describe(sentence: str, nth: str, each: Set, match: Match) -> str:
    a, b = (match.winner, match.loser) if each.won > each.lost else (match.loser, match.winner)
    conceded = each.tiebreak or 0
    return sentence.format(
        nth=nth,
        a=a.surname,
        b=b.surname,
        games=f"{max(each.won, each.lost)}-{min(each.won, each.lost)}",
        points=f"{max(7, conceded + 2)}-{conceded}",
    )


def _facts(match: Match) -> dict[str, object]:
    winner, loser, competition = match.winner, match.loser, match.competition
    next_round = {"quarter-final": "semi-finals", "semi-final": "final"}.get(match.round)
    surface = {"hard": "the hard courts", "clay": "the clay", "grass": "the grass"}
    return {
        "W": winner.name,
        "w": winner.surname,
        "L": loser.name,
        "l": loser.surname,
        "She": "She" if winner.woman else "He",
        "her": "her" if winner.woman else "his",
        "nation": winner.country.adjective,
        "country": winner.country.name,
        "loser_country": loser.country.name,
        "before": match.beaten_before and match.beaten_before.name,
        "event": competition.name,
        "town": competition.town,
        "court": competition.court,
        "surface_court": surface[competition.surface],
        "round": match.round,
        "next": next_round,
        "prize": f"reach the {next_round} of the {competition.name}"
        if next_round
        else f"win the {competition.name}",
        "score": match.score,
        "count": NUMBERS[len(match.sets)],
        "minutes": match.minutes,
        "time": duration(match.minutes),
        "aces": _spelled(match.aces),
        "first_serve": match.first_serve,
        "errors": match.errors,
    }
