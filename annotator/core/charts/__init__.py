"""Charts drawn as SVG on the server. A page that shows a chart links static/css/charts.css."""
