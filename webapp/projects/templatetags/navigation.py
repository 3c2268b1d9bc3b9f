from django import template
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def tab(context: template.Context, label: str, url_name: str, *args: object) -> str:
    """A link that is marked while its page is shown."""
    url = reverse(url_name, args=args)
    if url == context["request"].path:
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)
