"""The sentences that match reports are made from.

W and L are the winner's and the loser's full names, w and l their surnames. In a set, a took it
and b lost it.
"""

HEADLINES = {
    "rout": [
        "{W} sweeps {l} aside in {town}",
        "Ruthless {w} needs only {minutes} minutes to see off {l}",
        "{w} gives {l} no way in at the {event}",
        "{l} overrun as {w} races into the {next}",
    ],
    "straight": [
        "{W} too steady for {l} in {town}",
        "{w} beats {l} in straight sets to reach {town} {next}",
        "{w} serves {her} way past {l} in {town}",
        "{w} ends {l}’s run at the {event}",
        "Composed {w} keeps {l} at arm’s length",
        "{L} bows out as {w} finds {her} range",
    ],
    "tight": [
        "{w} holds {her} nerve to edge out {l}",
        "Fine margins favour {W} against {l}",
        "{w} survives tie-break test in {town}",
        "{l} pushes hard, but {w} takes the big points",
    ],
    "comeback": [
        "{W} fights back from a set down to beat {l}",
        "{w} turns the match around to deny {l} in {town}",
        "Slow start, strong finish: {w} reels in {l}",
        "{l} lets lead slip as {w} reaches the {next}",
    ],
    "decider": [
        "{W} outlasts {l} in three sets",
        "{w} weathers {l} revival to reach {town} {next}",
        "{w} goes the distance to see off {l}",
        "Third set settles it for {w} at the {event}",
    ],
    "final": [
        "{W} wins the {event}",
        "{w} beats {l} to lift the trophy in {town}",
        "{town} title goes to {W} after {count}-set final",
        "{w} crowned champion as {l} falls at the last",
    ],
}

SUMMARIES = [
    "The {nation} player beat {L} {score} to {prize}.",
    "{W} needed {time} to get past {L}, winning {score} on {surface_court} of {town}.",
    "A {score} win over {L} was enough for {W} to {prize}.",
    "{L} was beaten {score} in the {round} as {W} went on to {prize}.",
]

OPENINGS = {
    "rout": [
        "{W} was in no mood to linger in {town}, dismissing {L} {score} to {prize}.",
        "It took {W} just {time} to beat {L} {score} and {prize}.",
    ],
    "straight": [
        "{W} of {country} beat {L} {score} on {surface_court} of {town} to {prize}.",
        "{W} produced an assured display at {court}, defeating {L} {score} to {prize}.",
    ],
    "tight": [
        "There was little between them for {time}, but {W} beat {L} {score} to {prize}.",
        "{W} was the calmer player when it counted, edging past {L} {score} to {prize}.",
    ],
    "comeback": [
        "{W} recovered from the loss of the first set to beat {L} {score} and {prize}.",
        "A set behind and short of answers, {W} found enough of them to overcome {L} {score} "
        "and {prize}.",
    ],
    "decider": [
        "{W} was taken the full distance by {L} before winning {score} to {prize}.",
        "{W} saw a one-set lead disappear at {court}, then regrouped to beat {L} {score} "
        "and {prize}.",
    ],
}

SCENES = [
    "A noisy crowd could not decide whose side it was on.",
    "The stands were full well before the warm-up had ended.",
    "It was the first meeting between the two.",
    "The pair had split their two previous meetings.",
    "The two have often practised together, and it showed in how early each read the other.",
    "Play began late, after a long doubles match on the same court.",
]

SETS = {
    "easy": [
        "The {nth} set was one-way traffic. {a} stepped inside the baseline, punished every "
        "second serve and ran through it {games}.",
        "{b} could find no foothold in the {nth} set. The errors came in clusters, and {a} "
        "collected it {games} with little fuss.",
        "{a} dictated the {nth} set from the first ball, moving {b} from corner to corner and "
        "closing it out {games}.",
    ],
    "break": [
        "One loose service game decided the {nth} set. {b} double-faulted on break point, and "
        "{a} protected the advantage to take it {games}.",
        "{a} made the running in the {nth} set, breaking with a backhand down the line and "
        "serving it out {games}.",
        "The {nth} set turned on a long game at its midpoint. {b} saved three break points but "
        "not a fourth, and {a} went on to win it {games}.",
        "A change of tactics won {a} the {nth} set {games}: drop shots drew {b} forward, and "
        "the lobs that followed did the damage.",
    ],
    "late": [
        "The {nth} set seemed bound for a tie-break until {a} strung two games together from "
        "5-5 to steal it {games}.",
        "{b} stayed level as far as 5-5 in the {nth} set, when a pair of deep returns gave {a} "
        "the opening to take it {games}.",
    ],
    "tiebreak": [
        "Neither player could pull clear in the {nth} set. {a} was the bolder in the tie-break, "
        "coming forward at every chance to win it {points}.",
        "The {nth} set went to a tie-break, in which {b} paid for a missed volley and {a} "
        "prevailed {points}.",
        "Twelve games could not separate them in the {nth} set, and it took a {points} "
        "tie-break for {a} to shake off {b}.",
    ],
}

FIGURES = [
    "{w} finished with {aces} aces and won {first_serve} per cent of the points behind {her} "
    "first serve. {l} made {errors} unforced errors in a match that lasted {time}.",
    "The serve told the story: {w} struck {aces} aces and took {first_serve} per cent of {her} "
    "first-serve points. Over {time}, {l} gave away {errors} unforced errors.",
    "In {time} on court {w} hit {aces} aces, while {errors} unforced errors undid much of "
    "{l}’s better work.",
]

QUOTES = [
    "“I stopped thinking about the score and played my patterns,” {w} said. “On {surface_court} "
    "here you have to be patient.”",
    "“{l} makes you play one more ball every time,” said {w}. “I am tired, but it is the good "
    "kind of tired.”",
    "“I had my chances and did not take them,” {l} said. “{She} was braver than I was today.”",
    "“The crowd carried me through the difficult moments,” {w} said afterwards. “I have always "
    "liked playing in {town}.”",
]

CLOSINGS = {
    "quarter-final": [
        "{w} moves on to the semi-finals, while {l} heads home to {loser_country}.",
        "The win puts {w} in the last four of the {event} for the first time.",
    ],
    "semi-final": [
        "Having beaten {before} in the previous round, {w} is now one win from the title.",
        "{w}, who put out {before} in the quarter-finals, has a day to rest before the final.",
    ],
    "final": [
        "{w}, who beat {before} in the semi-finals, leaves {town} with {her} first {event} title.",
        "The trophy completes a week in which {w} also accounted for {before}.",
    ],
}
