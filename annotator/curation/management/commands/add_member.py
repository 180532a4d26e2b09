import sys
from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from annotator.curation.team.membership import change_member
from annotator.projects.accounts.tokens import issue_token
from annotator.projects.commands import ProjectCommand
from annotator.projects.members import add_member
from annotator.projects.models import Project, Role


class Command(ProjectCommand):
    help = "Add someone to a project, or change their role, and print a new API token for them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("name", help="the user name; an account is made if there is none")
        parser.add_argument("--role", required=True, type=str.lower, choices=Role.values)
        parser.add_argument(
            "--password-stdin",
            action="store_true",
            help="set the password from standard input; a new password revokes the account's other tokens",
        )
        parser.add_argument("--token-name", default="add_member", help="what the new token is for")

    def run(self, project: Project, **options: Any) -> None:
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else None
        role = Role(options["role"])
        with transaction.atomic():
            member = add_member(project, options["name"], role, password=password)
            if member.role != role:
                change_member(member, role=role)
            assert member.user
            token = issue_token(member.user, options["token_name"])
        if options["json"]:
            self.print_json({"name": member.name, "role": member.role, "token": token})
        else:
            self.stdout.write(f"{member.name} is a {member.role} in {project.slug}. API token: {token}")
