from django.urls import path

from portal.dashboard.analytics import actions, views

app_name = "analytics"
urlpatterns = [
    path("", views.overview, name="overview"),
    path("sentiment/", views.sentiment, name="sentiment"),
    path("countries/", views.countries, name="countries"),
    path("tables/<slug:table>.csv", actions.table, name="table"),
    path("lists/<slug:name>.csv", actions.record_list, name="list"),
    path("evidence/", views.filtered_list, {"name": "evidence"}, name="evidence"),
    path("monitors/", views.filtered_list, {"name": "monitors"}, name="monitors"),
    path("topics/", views.filtered_list, {"name": "topics"}, name="topics"),
    path("reports/", views.filtered_list, {"name": "reports"}, name="reports"),
    path("evidence/<uuid:id>/", views.evidence_item, name="evidence_item"),
    path("monitors/<uuid:id>/", views.monitor, name="monitor"),
    path("reports/<uuid:id>/", views.report, name="report"),
    path("reports/<uuid:id>/download.json", actions.download, {"format": "json"}, name="json"),
    path("reports/<uuid:id>/download.csv", actions.download, {"format": "csv"}, name="csv"),
    path("reports/<uuid:id>/tables/<slug:table>.csv", actions.report_table, name="report_table"),
    path("check/", actions.check, name="check"),
]
