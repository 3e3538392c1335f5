from datetime import time
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from editorial.errors import Overtaken, Refused
from editorial.models import Article
from editorial.roles import Can
from editorial.teamwork import assignments, people
from portal.desk.decisions.confirm import announce
from portal.desk.forms import MomentForm
from portal.staff import StaffRequest, needs

END_OF_WORK = time(17)


class AssignmentForm(MomentForm):
    seen = forms.CharField(widget=forms.HiddenInput)
    field_order = ["person"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["person"] = forms.ModelChoiceField(
            people.who_may(Can.DRAFT), label="Assign to", empty_label="Nobody", required=False
        )
        self.order_fields(self.field_order)
        self.fields["day"].label, self.fields["day"].required = "Due on (optional)", False
        self.fields["time"].required = False

    def clean(self) -> None:
        given = self.cleaned_data
        if not given.get("day"):
            return
        if not given.get("time") and "time" not in self.errors:
            self.add_error("time", "Give the time at which it is due.")
        super().clean()


@needs(Can.DECIDE)
@require_http_methods(["GET", "HEAD", "POST"])
def assign(request: StaffRequest, key: str) -> HttpResponse:
    article = get_object_or_404(Article.objects.arrived(), key=key)
    form, status = AssignmentForm(request.POST if request.method == "POST" else None), 400
    if form.is_valid():
        given = form.cleaned_data
        person = given["person"]
        try:
            assignments.assign(
                article=article,
                person=person,
                editor=request.user,
                due_at=given.get("at") if person else None,
                seen=given["seen"],
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = 409 if isinstance(refusal, Overtaken) else 400
        else:
            announce(request, f"Assigned to {person}." if person else "It is assigned to nobody.")
            return redirect("desk:article", key)
    now = assignments.current(article)
    # The page shows this assignment, so sending its form again replaces it knowingly.
    form.initial = {"seen": assignments.name(now), "time": END_OF_WORK}
    form.data = {**request.POST.dict(), "seen": assignments.name(now)}
    if now:
        form.initial["person"] = now.person
    if now and now.due_at:
        due = timezone.localtime(now.due_at)
        form.initial |= {"day": due.date(), "time": due.time()}
    context = {"article": article, "form": form, "assignment": now}
    return render(request, "teamwork/assign.html", context, status=status if form.errors else 200)
