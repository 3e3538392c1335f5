from django.urls import path

from portal.dashboard.sources import importing, views

app_name = "sources"
urlpatterns = [
    path("", views.listing, name="list"),
    path("export.csv", views.export_csv, name="export"),
    path("check/", views.check, name="check"),
    path("add/", views.add, name="add"),
    path("change/", views.change, name="change"),
    path("unlock/", views.unlock, name="unlock"),
    path("import/", importing.upload, name="import"),
    path("imports/<int:pk>/", importing.job, name="job"),
    path("imports/<int:pk>/result.csv", importing.result_csv, name="result"),
]
