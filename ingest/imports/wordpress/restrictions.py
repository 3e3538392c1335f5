"""What WordPress and its membership plug-ins keep from some readers. In doubt, it is kept."""

import re
from collections.abc import Mapping, Sequence

STATUSES = {"draft": "a draft", "pending": "pending review", "private": "private"}

# Custom fields that restrict a whole post, unless they hold one of the values for "everyone".
_RESTRICTING_FIELD = re.compile(
    r"_?(is_paid|rcp_(subscription|access|user)_level|members_access_role|wpmem_(block|products)"
    r"|jetpack_newsletter_(access|tier_id)|s2member_ccaps_req|groups-(groups_)?read(_post)?"
    r"|issuem_leaky_paywall_visibility|um_content_restriction|ihc_mb_who|memberful_acl"
    r"|arm_access_plan|pms-content-restrict-(user-status|subscription-plan)|patreon-level|rcp_restricted_meta"
    r"|passster_activate_protection|wp_protect_password_multiple_passwords"
    r"|(\w*_)?(paywall(ed)?|(is_)?premium(_content)?|(members?|subscribers?)[_-]only"
    r"|(is_)?restricted))",
    re.IGNORECASE,
)
_EVERYONE = {"", "0", "no", "off", "false", "none", "all", "everybody", "public", "free", "a:0:{}"}
_SERIALISED_EVERYONE = re.compile(
    r'"_um_custom_access_settings";(b:0|i:0|s:1:"0")|"(default|always)";|a:1:\{i:0;s:3:"all";\}'
)

_RESTRICTING_NAME = re.compile(
    r"member|restrict|private|premium|paywall|subscriber|logged|protect|password|paid|hide|hidden"
    r"|access|locker|gated|^(mepr|pmpro|wcm|s2if|s2member|swpm|rcp|passster|wlm|um_show|ppwp"
    r"|content.control|user_meta|is_free|patreon|eyesonly|aam$|student$|learndash_user_status"
    r"|am4|level-|if.user|user.is)",
    re.IGNORECASE,
)
# Whatever a shortcode is called, these say whom its text is for, or that a page builder hides it.
_AUDIENCE_SETTING = re.compile(
    r"\s(?:user[_-]?)?(?:roles?|capabilit(?:y|ies)|logged(?:[_-]?in)?|memberships?|password)\s*="
    r'|\s(?:disable_element="yes|disabled="on"|disabled_on="on\|on\|on)',
    re.IGNORECASE,
)
_SHORTCODE = re.compile(r"\[(/?)([a-zA-Z_][\w-]*+)(\s[^\[\]]*+)?\]")
_BLOCK = re.compile(r"<!--\s*+(/?)wp:([\w/-]++)((?:(?!-->|<!--).)*+)-->", re.DOTALL)
_RESTRICTING_BLOCK = re.compile(
    r"premium-content|paywall|restrict|members?-|membership|memberpress/|pmpro/|rcp/|protected"
    r"|subscribers?-only|content-gate"
)
_HIDING_SETTING = re.compile(
    r'"blockVisibility":false|"hideBlock":true|"visibilityByRole":"(?!public|logged-out)'
    r'|"um_is_restrict":true|"pmpro_(restricted|visibility)\w*":(true|\["|\[\d)'
    r'|"newspackAccessControl(GateIds":\[\d|Rules":\{)|"userStatus":"logged_in"|"loggedout":false'
)


def why_private(status: str, password: str, fields: Mapping[str, str]) -> str:
    """Empty only if anyone could read the post, or could once its time came."""
    if status not in ("publish", "future"):
        return STATUSES.get(status, f"in the state “{status[:30] or 'unknown'}”")
    if password:
        return "password-protected"
    return "members-only" if restricts(fields) else ""


def restricts(fields: Mapping[str, str]) -> bool:
    """Whether these custom fields, of a post or a term, keep it from some readers."""
    return any(
        _RESTRICTING_FIELD.fullmatch(name)
        and not (value.strip().lower() in _EVERYONE or _SERIALISED_EVERYONE.search(value))
        for name, value in fields.items()
    )


class MemberPressRules:
    """This plug-in keeps its rules as items of their own, which name what they restrict."""

    def __init__(self) -> None:
        self._rules: set[tuple[str, str]] = set()
        self._slugs: dict[str | None, str | None] = {}  # Of categories and tags, by id.

    def __bool__(self) -> bool:
        return bool(self._rules)

    def name_term(self, id: str | None, slug: str | None) -> None:
        self._slugs[id] = slug

    def add(self, fields: Mapping[str, str]) -> None:
        self._rules.add((fields.get("_mepr_rules_type", ""), fields.get("_mepr_rules_content", "")))

    def cover(self, post_type: str, id: str, parent: str, terms: Sequence[str]) -> bool:
        """A rule that the export does not pin down, such as one on addresses, covers everything."""

        def covers(rule: str, named: str) -> bool:
            if rule.startswith("single_"):
                return named == id
            if rule.startswith("parent_"):
                return named == parent
            if rule in ("category", "tag") and named in self._slugs:
                return self._slugs[named] in terms
            if rule.startswith("all_") and not rule.startswith("all_tax"):
                return rule == f"all_{post_type}s"
            return rule != "partial"  # That one is for shortcodes.

        return any(covers(*rule) for rule in self._rules)


def public_part(content: str) -> str:
    """Without the blocks and shortcodes that only some readers got. An unclosed one takes all."""
    return _without_shortcodes(_without_blocks(content))


def _without_blocks(content: str) -> str:
    kept, at, hiding, depth = [], 0, "", 0
    for block in _BLOCK.finditer(content):
        closing, name, settings = block.groups()
        is_empty = settings.endswith("/")
        if hiding:
            if name == hiding and not is_empty:
                depth += -1 if closing else 1
            if not depth:
                at, hiding = block.end(), ""
        elif not closing and (_RESTRICTING_BLOCK.search(name) or _HIDING_SETTING.search(settings)):
            kept.append(content[at : block.start()])
            at = block.end()
            if not is_empty or re.search("paywall|gate", name):  # A wall hides all that follows.
                hiding, depth = name, 1
    return "".join(kept) + ("" if hiding else content[at:])


def _without_shortcodes(content: str) -> str:
    found = list(_SHORTCODE.finditer(content))
    closed = {code[2].lower() for code in found if code[1]}
    kept, at, hiding, depth = [], 0, "", 0
    for code in found:
        closing, name = code[1], code[2].lower()
        if hiding:
            if name == hiding:
                depth += -1 if closing else 1
            if not depth:
                at, hiding = code.end(), ""
        elif not closing and _hides(code, is_closed=name in closed):
            kept.append(content[at : code.start()])
            hiding, depth = name, 1
    return "".join(kept) + ("" if hiding else content[at:])


def _hides(code: re.Match[str], *, is_closed: bool) -> bool:
    if not _RESTRICTING_NAME.search(code[2]):
        return is_closed and bool(_AUDIENCE_SETTING.search(code[3] or ""))
    # Reporters put words in brackets too: "[members of the council] walked out".
    return is_closed or bool(re.search("[_=]|paywall|^restrict$", code[0][1:-1]))
