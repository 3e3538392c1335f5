from editorial import origins

IMPORT = origins.register(
    origins.Origin(name="import", label="Imported", desk_panel="imports/article_panel.html")
)
