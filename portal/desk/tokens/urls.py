from django.urls import path

from portal.desk.tokens import views

app_name = "tokens"
urlpatterns = [
    path("<int:pk>/", views.item, name="item"),
    path("<int:pk>/reject/", views.reject, name="reject"),
    path("<int:pk>/dismiss/", views.dismiss, name="dismiss"),
    path("<int:pk>/retry/", views.retry, name="retry"),
]
