"""The Inbox and Answers tabs, with their counts."""

from django import template
from django.utils.html import format_html

from annotator.core.template_filters import tab
from annotator.curation.inbox.items import open_keys
from annotator.curation.queue.overlap import passed_over

register = template.Library()


def _with_count(text: str, count: int) -> str:
    return format_html('{} <span class="tag warn">{}</span>', text, f"{count:,}") if count else text


@register.simple_tag(takes_context=True)
def inbox_tab(context: template.Context) -> str:
    project = context["project"]
    return tab(context, "inbox", _with_count("Inbox", open_keys(project).count() + passed_over(project).count()))


@register.simple_tag(takes_context=True)
def answers_tab(context: template.Context) -> str:
    """A lead's own items are in the inbox, so they get this tab only when another lead has answered one."""
    member = context["member"]
    unread = member.messages.filter(unread=True, sentence__source__published=True).values("sentence").distinct().count()
    return tab(context, "answers", _with_count("Answers", unread)) if unread or not member.leads else ""
