from django.urls import include, path

from portal.desk.teamwork import assigning, calendar, comments, notifications, presence, sharing

article = [
    path("assign/", assigning.assign, name="assign"),
    path("presence/", presence.report, name="presence"),
    path("manuscripts/<int:number>/comments/", comments.page, name="comments"),
    path("manuscripts/<int:number>/links/", sharing.links, name="links"),
]

app_name = "teamwork"
urlpatterns = [
    path("articles/<slug:key>/", include(article)),
    path("calendar/", calendar.calendar, name="calendar"),
    path("notifications/", notifications.page, name="notifications"),
    path("notifications/<int:number>/", notifications.follow, name="follow"),
    path("notifications/read/", notifications.mark_read, name="mark_read"),
    path("notifications/mail/", notifications.choose_mail, name="choose_mail"),
]
