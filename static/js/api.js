const viewer = document.getElementById("viewer");
// Without a validator's address, or it would send the schema's to swagger.io.
SwaggerUIBundle({ domNode: viewer, url: viewer.dataset.schema, validatorUrl: null });
