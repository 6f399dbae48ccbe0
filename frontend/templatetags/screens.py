from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode

from django import template
from django.forms import BoundField
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.text import camel_case_to_spaces
from django.utils.timesince import timesince

from dataplane.records import Progress, Status, TableLine, TableStatus
from frontend import wording
from frontend.addresses import address
from frontend.progress import gauge

register = template.Library()
register.filter(wording.counted)
register.filter(wording.run_scope)
register.filter(wording.readable)

_CONTROL_CLASSES = {"checkbox": "form-check-input", "select": "form-select"}


@register.simple_tag(takes_context=True)
def to(context: template.Context, name: str, /, *args: object, **query: object) -> str:
    return address(context["environment"], name, *args, **query)


@register.simple_tag(takes_context=True)
def here(context: template.RequestContext, **changes: str | list[str] | None) -> str:
    """This page with some query values replaced, or removed where they are empty."""
    query = dict(context.request.GET.lists()) | {name: value or [] for name, value in changes.items()}
    return f"?{encoded}" if (encoded := urlencode(query, doseq=True)) else context.request.path


@register.simple_tag(takes_context=True)
def here_with(context: template.RequestContext, name: str, /, **changes: None) -> str:
    """As `here`, but ending in `name=`, so that a long list of links need only add their values."""
    rest = here(context, **changes, **{name: None})
    return f"{rest}&{name}=" if rest.startswith("?") else f"?{name}="


@register.simple_tag
@cache
def icon(name: str, extra_class: str = "") -> str:
    sprite = static("vendor/tabler-icons/sprite.svg")
    return format_html('<svg class="icon {}" aria-hidden="true"><use href="{}#{}"/></svg>', extra_class, sprite, name)


@register.simple_tag
@cache
def status(value: str | None, *, still: bool = False, brief: bool = False) -> str:
    """`brief` keeps the commonest word, Succeeded, for screen readers only. `still` stops the spinner."""
    look = wording.LOOKS[value]
    return format_html(
        '<span class="state {}">{}<span class="{}">{}</span></span>',
        look.tone,
        icon(look.icon, "spin" if look.icon == "loader-2" and not still else ""),
        "visually-hidden" if brief and value == Status.SUCCEEDED else "",
        look.word,
    )


@register.simple_tag
@cache
def strip(recent: tuple[Status, ...]) -> str:
    summary = f"Recent loads, oldest first: {', '.join(wording.LOOKS[each].word for each in recent) or 'none'}"
    bars = format_html_join("", '<i class="{}"></i>', ((tone(each),) for each in recent))
    return format_html('<span class="strip" role="img" aria-label="{0}" title="{0}">{1}</span>', summary, bars)


@register.inclusion_tag("frontend/parts/field.html")
def field(bound: BoundField) -> dict[str, Any]:
    control = bound.as_widget(attrs={"class": _CONTROL_CLASSES.get(bound.widget_type, "form-control")})
    return {"field": bound, "control": control}


@register.inclusion_tag("frontend/parts/progress.html")
def so_far(progress: Progress) -> dict[str, Any]:
    return {"gauge": gauge(progress)}


@register.filter
def in_full(lines: list[TableLine], tables: dict[str, TableStatus]) -> list[TableStatus]:
    """Without any that was removed since the lines were read."""
    return [tables[line.target] for line in lines if line.target in tables]


@register.filter
def tone(value: str | None) -> str:
    return wording.LOOKS[value].tone


@register.filter
def load_type_meaning(load_type: str) -> str:
    return wording.LOAD_TYPES[load_type]


@register.filter
def spaced(name: str) -> str:
    """One of Azure's states, such as NeedRegistration, as words."""
    return camel_case_to_spaces(name).capitalize()


@register.filter
def number(value: int | None) -> str:
    return "" if value is None else f"{value:,}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"  # noqa: RUF001
    if seconds < 60:
        return f"{seconds:.2f} s"
    hours, minutes = divmod(int(seconds) // 60, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {int(seconds) % 60} s"


@register.filter
def moment(at: datetime) -> str:
    return format_html('<time datetime="{}">{} <small>UTC</small></time>', at.isoformat(), _in_utc(at))


@register.filter
def ago(at: datetime | None) -> str:
    if at is None:
        return "Never"
    words = "Just now" if (timezone.now() - at).total_seconds() < 60 else f"{timesince(at, depth=1)} ago"
    return format_html('<time datetime="{}" title="{} UTC">{}</time>', at.isoformat(), _in_utc(at), words)


def _in_utc(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
