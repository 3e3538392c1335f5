import pytest
from django.contrib.auth.models import Group, Permission, User
from django.core.management import CommandError, call_command

from editorial.models import AuditEntry
from tests.conftest import PASSWORD
from tests.portal.accounts.signing import sign_in


def role(name):
    return Group.objects.get(name=name)


def log(person):
    entries = AuditEntry.objects.filter(subject=person).order_by("pk")
    return [(entry.actor, entry.wording, entry.detail) for entry in entries]


@pytest.fixture
def manage(admin, client):
    client.force_login(admin)

    def post(person, roles, **fields):
        form = {"active": "on", "roles": [role(name).pk for name in roles]}
        if person:
            form |= {"username": person.username, "email": person.email}
        return client.post(
            f"/admin/auth/user/{f'{person.pk}/change' if person else 'add'}/", form | fields
        )

    return post


def add(manage, roles, **fields):
    return manage(None, roles, **{"password1": PASSWORD, "password2": PASSWORD} | fields)


def test_the_admin_role_alone_opens_and_closes_django_admin(manage):
    add(manage, ["Admin"], username="ada")
    ada = sign_in("ada").client
    assert ada.get("/admin/auth/user/").status_code == 200
    manage(User.objects.get(username="ada"), ["Writer"])
    assert ada.get("/admin/auth/user/").status_code == 403
    assert log("ada") == [
        ("admin", "Account created", ""),
        ("admin", "Role given", "Admin"),
        ("admin", "Role taken away", "Admin"),
        ("admin", "Role given", "Writer"),
    ]


def test_a_superuser_who_loses_the_admin_role_loses_its_powers(manage):
    chief = User.objects.create_superuser("chief")
    manage(chief, ["Writer"])
    assert User.objects.get(pk=chief.pk).get_all_permissions() == {"editorial.draft"}


def test_a_change_is_audited_from_either_side_and_only_if_it_is_one(account):
    ada = account("ada")
    role("Editor").user_set.add(ada)
    ada.groups.add(role("Editor"))
    ada.groups.remove(role("Writer"))
    role("Editor").user_set.clear()
    ada.user_permissions.add(Permission.objects.get(codename="erase"))
    assert log("ada")[1:] == [
        ("The command line", "Role given", "Editor"),
        ("The command line", "Role taken away", "Editor"),
        ("The command line", "Permission given", "May erase"),
    ]


def test_people_are_deactivated_never_deleted(manage, editor, client):
    assert client.post(f"/admin/auth/user/{editor.pk}/delete/", {"post": "yes"}).status_code == 403
    manage(editor, ["Editor"], active="")
    assert not User.objects.get(pk=editor.pk).is_active
    assert log("editor")[-1] == ("admin", "Account deactivated", "")


def test_setting_someones_password_is_audited(manage, editor, client):
    form = {"password1": "a quite different phrase", "password2": "a quite different phrase"}
    client.post(f"/admin/auth/user/{editor.pk}/password/", form)
    assert log("editor")[-1] == ("admin", "Password set", "")


@pytest.mark.parametrize(("roles", "active"), [(["Editor"], "on"), (["Admin"], "")])
def test_an_admin_cannot_lock_themselves_out(manage, admin, client, roles, active):
    assert "Ask another Admin" in manage(admin, roles, active=active).text
    assert client.get("/admin/").status_code == 200


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"username": "ADMIN"}, "already"),
        ({"username": "ada", "email": "ADMIN@example.org"}, "already"),
        ({"username": "Admin@example.org"}, "already"),
        ({"username": "ada", "password1": "tiny-x7", "password2": "tiny-x7"}, "too short"),
    ],
)
def test_a_doubtful_account_is_refused(manage, fields, complaint):
    assert complaint in add(manage, ["Writer"], **fields).text
    assert User.objects.count() == 1


def test_an_address_cannot_be_anothers_username(manage, editor):
    User.objects.create_user("Ada@example.org")
    assert "already signs in" in manage(editor, ["Editor"], email="ada@example.org").text


def test_a_username_can_be_the_accounts_own_address(manage, editor):
    assert manage(editor, ["Editor"], username=editor.email).status_code == 302


@pytest.mark.parametrize(
    ("username", "email"), [("editor@example.org", ""), ("EDITOR", ""), ("a", "Editor@example.org")]
)
def test_the_command_line_cannot_take_a_name_either(editor, username, email):
    with pytest.raises(CommandError, match="already signs in"):
        call_command("createsuperuser", "--noinput", username=username, email=email)


def test_an_account_that_already_shares_a_name_can_still_be_deactivated(manage, editor, writer):
    User.objects.filter(pk=writer.pk).update(username=editor.email)
    manage(editor, ["Editor"], active="")
    assert not User.objects.get(pk=editor.pk).is_active
