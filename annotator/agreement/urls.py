from django.urls import path

from annotator.agreement import api as routes
from annotator.agreement import views

pages = [
    path("agreement/", views.dashboard, name="agreement"),
    path("agreement/cell/", views.cell, name="agreement-cell"),
    path("agreement/methods/", views.methods, name="agreement-methods"),
    path("agreement/<slug:name>.svg", views.chart, name="agreement-chart"),
    path("agreement/<slug:name>.csv", views.table, name="agreement-table"),
]

api = [path("agreement/", routes.agreement)]
