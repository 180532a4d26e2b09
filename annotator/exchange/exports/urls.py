from django.urls import path

from annotator.exchange.exports import api as routes
from annotator.exchange.exports import views

pages = [
    path("exports/", views.exports, name="exports"),
    path("exports/releases/<str:name>/", views.release, name="release"),
    path("exports/releases/<str:name>/file/", views.download, name="release-file"),
]

api = [
    path("export/", routes.export),
    path("export/report/", routes.export_report),
    path("releases/", routes.all_releases),
    path("releases/<str:name>/", routes.read_release),
    path("releases/<str:name>/file/", routes.download_release),
    path("releases/<str:name>/report/", routes.release_report),
]
