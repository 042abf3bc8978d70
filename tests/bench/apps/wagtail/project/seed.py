import django

django.setup()
from news.models import Article
from wagtail.models import Site

home = Site.objects.get().root_page
home.title = home.draft_title = "Town library"
home.save()
for title in ["Opening hours", "Summer reading club", "Book sale", "New arrivals", "Volunteers wanted"]:
    article = home.add_child(instance=Article(title=title, body=f"<p>All about {title.lower()}.</p>"))
    article.save_revision().publish()
