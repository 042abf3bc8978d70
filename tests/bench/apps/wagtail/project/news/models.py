from django.http import HttpResponse
from django.utils.html import escape
from wagtail.admin.panels import FieldPanel
from wagtail.fields import RichTextField
from wagtail.models import Page


class Article(Page):
    body = RichTextField(blank=True)

    preview_modes = []
    content_panels = Page.content_panels + [FieldPanel("body")]

    def serve(self, request):
        return HttpResponse(f"<!doctype html><h1>{escape(self.title)}</h1>{self.body}")
