from django.urls import include, path

from portal.desk import actions, audit, bulk, deciding, queue, review

article = [
    path("", review.article, name="article"),
    path("compare/", review.compare, name="compare"),
    path("manuscripts/<int:number>/", review.article, name="manuscript"),
    path("manuscripts/<int:number>/preview/", review.preview, name="preview"),
    path("manuscripts/<int:number>/restore/", deciding.restore, name="restore"),
    *(path(f"{action.name}/", deciding.view(action), name=action.name) for action in actions.ALL),
]

app_name = "desk"
urlpatterns = [
    path("", queue.queue, name="queue"),
    path("bulk/", bulk.bulk, name="bulk"),
    path("audit/", audit.audit, name="audit"),
    path("articles/<slug:key>/", include(article)),
    path("tokens/", include("portal.desk.tokens.urls")),
    path("", include("portal.desk.writing.urls")),
]
