"""A language server for ApiDef files: lint as you type, completion, hover and navigation."""
