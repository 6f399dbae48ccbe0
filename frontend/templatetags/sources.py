from datetime import date

from django import template
from django.utils import timezone
from django.utils.html import format_html

from controlplane.sources.kinds import Family
from frontend.templatetags.screens import icon
from frontend.wording import counted

register = template.Library()

WARNING_DAYS = 30
_ICONS = {Family.DATABASES: "database", Family.APIS: "cloud", Family.FILES: "file-spreadsheet"}


@register.filter
def family_icon(family: Family) -> str:
    return _ICONS[family]


@register.simple_tag
def expiry_warning(expire_on: date | None) -> str:
    if expire_on is None or (days := (expire_on - timezone.now().date()).days) > WARNING_DAYS:
        return ""
    words = "have expired" if days < 0 else f"expire in {counted(days, 'day')}" if days else "expire today"
    tone = "wary" if days > 0 else "bad"
    return format_html('<span class="state {}">{}Credentials {}</span>', tone, icon("alert-triangle"), words)
