from django.urls import include, path

from portal.desk.article import review
from portal.desk.decisions import actions, bulk, confirm
from portal.desk.lists import audit_log, queue

article = [
    path("", review.article, name="article"),
    path("compare/", review.compare, name="compare"),
    path("manuscripts/<int:number>/", review.article, name="manuscript"),
    path("manuscripts/<int:number>/preview/", review.preview, name="preview"),
    path("manuscripts/<int:number>/restore/", confirm.restore, name="restore"),
    *(
        path(f"{action.name}/", confirm.view_for(action), name=action.name)
        for action in actions.ALL
    ),
]

app_name = "desk"
urlpatterns = [
    path("", queue.queue, name="queue"),
    path("bulk/", bulk.bulk, name="bulk"),
    path("audit/", audit_log.audit, name="audit"),
    path("articles/<slug:key>/", include(article)),
    path("tokens/", include("portal.desk.tokens.urls")),
    path("", include("portal.desk.writing.urls")),
]
