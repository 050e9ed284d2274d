package browser

import (
	"io/fs"
	"testing"

	"gavel/assets"
)

func TestRunningBeforeSubmitting(t *testing.T) {
	t.Parallel()
	s, b := classroom(t, "", true)
	// A plain go build has the textarea instead.
	_, err := fs.Stat(assets.Static, "codemirror")
	field, editor := "[name=code]", err == nil
	if editor {
		field = ".cm-content"
	}
	b.choose("[name=language]", "python")
	b.fill(field, "print x")
	b.open("/problems/add")
	b.see(field, "print x")
	b.see("[name=language]", "python")

	b.click("#run-samples")
	b.see(".marks", "Line 1 SyntaxError")
	if editor {
		b.see(".cm-lintRange-error", "print")
	}
	b.typePython(rightCode)
	b.click("#run-samples")
	b.see(".trial", "Sample 1 Accepted")
	b.until(`document.querySelectorAll(".trial h3, .trial form, .cm-lintRange-error").length + "."`, "1.")

	b.click("#own-input summary")
	b.choose("[name=input]", "30 12")
	b.click("#own-input button")
	b.see("#stdout", "42")

	b.follow(`footer [lang="zh-Hans"]`)
	b.typePython("print(4)")
	b.click("#run-samples")
	b.see(".trial", `第 1 行：应为 "3"，你的输出是 "4"`)
	b.typePython("import os\nos.kill(os.getpid(), 11)")
	b.click("#run-samples")
	b.see(".trial", "段错误")
	b.see(".trial", "数组下标越界")
	wantSubmissions(t, s, 0)

	b.scriptsOff()
	b.open("/problems/add")
	b.typePython("x = 1\nprint(x // 0)")
	b.follow("#run-samples")
	b.see(".marks", "第 2 行 ZeroDivisionError")
	b.see("[name=code]", "x // 0")
}
