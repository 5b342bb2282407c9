"""Cameras' addresses, as they may be shown. They hold passwords before the host, in the query and even in the path."""

import re

URL = re.compile(r"[A-Za-z][\w+.-]*://")
# An address is also known when it is mistyped, since that is just when an error quotes it.
_SCHEME = r"(?:rts?ps?|rtmps?|https?|srt|tcp|udp)(?::[/\\]*|;?[/\\]{2})|[a-z][\w+.-]+://"
_HOST = r"(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?"
_LOGIN, _FIELD = r"[^\s/:'\"]*:\S.*@", r"[\w.:-]+(?:/\S*)?\?\w+=|[\w.:-]+/\S*(?:pass\w*|pwd|token|secret)="
_BARE_HOST = r"(?:\d+(?:\.\d+){3}(?::\d+)?|[a-z][\w.-]*(?::\d+|\.(?:local|lan|com|net|org|invalid)))/(?!\S*\.\w{2,4}$)"
_ADDRESS = re.compile(rf"(?<![a-z])(?:{_SCHEME})|(?<![^\s/'\"])(?={_LOGIN}|{_FIELD}|{_BARE_HOST})", re.IGNORECASE)
_SECRET = re.compile(r"\?|(?:pass\w*|pwd|token|key|secret)=", re.IGNORECASE)
# What cameras' paths are made of. Any other word may be a token.
_USUAL = re.compile(
    r"(?:stream(?:ing)?|live|video|cam(?:era)?|channels?|ch|main|sub|low|high|mjpe?g|media|axis|amp|cgi|bin|profile"
    r"|preview|realmonitor|onvif|sdp|unicast|feed|av|h26[45]|\d{1,3}(?!\d)|[/_.-])*+",
    re.IGNORECASE,
)
_SECRET_FIELD = re.compile(
    r"(?<![a-z])(?:user(?:name)?|usr|pass(?:w(?:or)?d)?|pwd|(?:access)?token|(?:api)?key|secret|auth|sig(?:nature)?)="
    r".*?(?=[&;]|[/_][a-z]+=|$)",
    re.IGNORECASE,
)


def redact(source: str) -> str:
    """A source with `***` for whatever could be a secret. One that is no address stays as it is."""
    if not (found := _ADDRESS.search(source)):
        return source
    lead, rest = source[: found.end()], source[found.end() :]
    login = rest.rfind("@")  # the last one, since people do not escape their passwords
    if _SECRET.search(rest, 0, max(login, 0)):
        return f"{lead}***"
    host, slash, path = re.split(r"([/?]|$)", rest[login + 1 :], maxsplit=1)
    lead += "***@" * (login >= 0)
    if not re.fullmatch(_HOST, host, re.IGNORECASE):
        return lead + "***" * bool(host)
    lead += host
    for part in re.findall(r"[/?][^/?]*", slash + path):
        if not _USUAL.fullmatch(part):
            return f"{lead}{part[0]}***"
        lead += part
    return lead


def without_secrets(url: str) -> str:
    """What says which stream it is, whatever its password is today. It may still hold a token, so never show it."""
    rest = _SECRET_FIELD.sub("", url.partition("://")[2]).rpartition("@")[2]
    return re.sub(r"^([^/?]*):(?:554|80|443)(?=[/?]|$)", r"\1", rest)
