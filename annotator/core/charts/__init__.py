"""Charts as SVG and tables as CSV, for any page. A page that shows a chart links static/css/charts.css."""
