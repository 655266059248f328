package report

import "html/template"

// Style returns the report's style sheet, for other pages that should look like it.
func Style() template.CSS { return template.CSS(embedded("style.css")) }
