package classlist

import (
	"testing"

	"gavel/web/sheet"
)

func FuzzRoster(f *testing.F) {
	for _, seed := range []string{"Class 3\nStudent ID,First name,Last name\n007,Ann,Lee\nTotal: 1", "学号\t姓名\n1\t张 三\n", "ann Ann Lee\n2024001,Bo"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := sheet.Read(data, "")
		if err != nil {
			return
		}
		if pupils, _, _ := Read(table); len(pupils) > len(table.Rows) {
			t.Errorf("%d rows gave %d pupils", len(table.Rows), len(pupils))
		}
	})
}
