"""The invented people and places of the sandbox's tennis tour."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Nation:
    code: str
    name: str
    adjective: str
    women: str
    men: str
    surnames: str


@dataclass(frozen=True)
class Player:
    id: str
    name: str
    surname: str
    country: Nation
    woman: bool


@dataclass(frozen=True)
class Competition:
    id: str
    name: str
    town: str
    country: str
    surface: str
    court: str


def _id(prefix: str, name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "_".join([prefix, *plain.lower().split()])


COUNTRIES = [
    Nation(*row.split(" | "))
    for row in """\
AR | Argentina | Argentine | Malena Inés Rocío | Joaquín Ramiro Lautaro | Olazábal Quiroga Iriarte Bengoa
AU | Australia | Australian | Tamsin Bronte Darcy | Lachlan Angus Flynn | Thackeray Penhale Marchbank Oakeshott
BR | Brazil | Brazilian | Iara Letícia Marília | Caetano Otávio Davi | Sampaio Figueiró Valadão Brandão
CA | Canada | Canadian | Maëlle Corinne Noémie | Émile Rémi Callum | Thibodeau Larivière Galbraith Beaudry
CZ | Czechia | Czech | Zdena Alžběta Milada | Vojtěch Radim Matouš | Janů Kočí Petrů Krejčí
DE | Germany | German | Wiebke Annika Maren | Jörn Henning Lennart | Rautenberg Köhnlein Eschweiler Dornbusch
ES | Spain | Spanish | Nerea Begoña Itziar | Íñigo Unai Bruno | Peñalver Arrieta Valcárcel Escribano
FR | France | French | Solène Maëlys Apolline | Anatole Côme Thibaut | Delorme Vasseur Chevrière Aubépin
GB | Britain | British | Imogen Cerys Philippa | Rufus Idris Barnaby | Ashdown Pellow Kettering Wraxall
IT | Italy | Italian | Ottavia Ginevra Ilaria | Niccolò Ettore Tancredi | Bellandi Castelvetro Ferraresi Malaspina
JP | Japan | Japanese | Chihiro Sayaka Kaede | Haruki Sōta Itsuki | Kurosaki Tachibana Minagawa Hoshizaki
LT | Lithuania | Lithuanian | Eglė Rūta Gabija | Žilvinas Mantas Ąžuolas | Gintalė Rasa Liepa Šarka
NG | Nigeria | Nigerian | Adaeze Folake Ngozi | Tunde Emeka Kelechi | Oyelaran Nwachukwu Adeyinka Okonedo
NO | Norway | Norwegian | Solveig Tuva Åse | Håkon Eirik Sindre | Lindås Fjellstad Tveiten Bråthen
PL | Poland | Polish | Jagoda Bożena Kalina | Błażej Witold Leszek | Wróbel Sikora Gołąb Jastrząb
US | the United States | American | Marlowe Delia Josie | Wyatt Emmett Desmond | Calloway Prewitt Hollister Vandermolen
""".splitlines()
]

PLAYERS = [
    Player(_id("ath", f"{given} {surname}"), f"{given} {surname}", surname, country, woman)
    for country in COUNTRIES
    for woman, names in ((True, country.women), (False, country.men))
    for given in names.split()
    for surname in country.surnames.split()
]

COMPETITIONS = [
    Competition(_id("comp", row[0]), *row)
    for row in [
        ("Harbourlight Open", "Port Merrin", "AU", "hard", "the Quayside Arena"),
        ("Copa Valdemora", "Valdemora", "ES", "clay", "the Pista Central"),
        ("Aldermere Championships", "Aldermere", "GB", "grass", "the Pavilion Court"),
        ("Trophée de Saint-Aurèle", "Saint-Aurèle", "FR", "clay", "the Court des Tilleuls"),
        ("Nordhavn Indoors", "Nordhavn", "NO", "hard", "the Fjord Hall"),
        ("Cedar Basin Classic", "Cedar Basin", "US", "hard", "the Stadium Court"),
        ("Coppa Montelume", "Montelume", "IT", "clay", "the Campo dei Pini"),
        ("Falkenbrück Open", "Falkenbrück", "DE", "grass", "the Schloss Court"),
        ("Minatohara Cup", "Minatohara", "JP", "hard", "the Bay Coliseum"),
        ("Serra Azul Open", "Serra Azul", "BR", "clay", "the Quadra Central"),
        ("Amber Coast International", "Gintarpilis", "LT", "hard", "the Dune Court"),
        ("Lac Perdrix Invitational", "Lac Perdrix", "CA", "hard", "the Lakeside Court"),
    ]
]
