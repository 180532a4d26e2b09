from django.urls import path

from annotator.curation.schema import upload_views, views

pages = [
    path("settings/schema/", views.schema_page, name="schema"),
    path("settings/schema/download/", views.download, name="download-schema"),
    path("settings/schema/upload/", upload_views.upload, name="upload-schema"),
    path("settings/schema/attribute/", views.term_page, {"kind": "attributes"}, name="schema-attributes"),
    path("settings/schema/attribute/act/", views.act, {"kind": "attributes"}, name="act-on-attributes"),
    path("settings/schema/label/", views.term_page, {"kind": "labels"}, name="schema-labels"),
    path("settings/schema/label/act/", views.act, {"kind": "labels"}, name="act-on-labels"),
    path("settings/schema/type/", views.term_page, {"kind": "mention_types"}, name="schema-mention_types"),
    path("settings/schema/type/act/", views.act, {"kind": "mention_types"}, name="act-on-mention_types"),
]
