const domNode = document.getElementById("docs");

if (matchMedia("(prefers-color-scheme: dark)").matches) document.documentElement.classList.add("dark-mode");

window.SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  // The default sends the document's address to a public validator.
  validatorUrl: null,
  // So that whoever is signed in can try a route with no token.
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = domNode.dataset.csrf;
    return request;
  },
});
