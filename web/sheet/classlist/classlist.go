// Package classlist finds the pupils in a table, however a school has laid it out.
package classlist

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"gavel/web/sheet"
)

// The fields of a roster.
const (
	loginField    = "login"
	numberField   = "number"
	emailField    = "email"
	displayField  = "display"
	nameField     = "name"
	givenField    = "given"
	familyField   = "family"
	passwordField = "password"
	groupField    = "group"
)

// rosterHeadings leaves out "No." and 序号, which count the rows and name nobody.
var rosterHeadings = sheet.Headings{
	loginField: {"username", "login", "login name", "account", "user", "user id", "用户名", "登录名", "账号", "帐号", "登录账号", "账户", "用戶名", "帳號"},
	numberField: {
		"student number", "student no", "student num", "student id", "student id number", "student code", "pupil number", "pupil id",
		"id number", "roll number", "roll no", "admission number", "matriculation number", "sis user id", "sid",
		"学号", "學號", "学生学号", "学生编号", "学号/工号", "学籍号", "学籍号码", "全国学籍号", "考号", "考生号", "准考证号", "id", "number", "编号",
	},
	emailField:    {"email", "email address", "mail", "邮箱", "电子邮箱", "电子邮件"},
	displayField:  {"display name", "full name", "real name", "student name", "pupil name", "姓名", "学生姓名", "真实姓名", "显示名", "显示名称", "名字"},
	nameField:     {"name", "names", "student", "pupil", "学生"},
	givenField:    {"first name", "given name", "forename", "名"},
	familyField:   {"last name", "family name", "surname", "姓", "姓氏"},
	passwordField: {"password", "initial password", "密码", "初始密码", "登录密码", "密碼"},
	groupField:    {"class", "class name", "group", "form", "section", "班级", "班級", "行政班", "班级名称", "班"},
}

// Pupil is a row of a roster, as it was written.
type Pupil struct {
	Row                             sheet.Row
	Login, Display, Password, Group string
	// Named means that the roster has no logins, so that one is made of the name.
	Named bool
	// Nameless means that a number stands without the name that its roster has a column for.
	Nameless bool
}

// footer is how the rows that close a list begin, such as "Total: 45".
var footer = regexp.MustCompile(`(?i)^(total\b|(合计|总计|共计?|总?人数)\s*[:：]?\s*\d*\s*(人|名.*)?$|(备注|注|说明|班主任|任课教师|制表人?|日期)\s*[:：])`)

// Read also returns the sheets that it left out, for lack of headings.
func Read(table sheet.Table) (pupils []Pupil, ignored []string, err error) {
	records, unheaded := table.Records(rosterHeadings)
	if len(unheaded) == len(table.Rows) {
		pupils, err = unheadedPupils(unheaded)
		return pupils, nil, err
	}
	for _, record := range records {
		if p := headedPupil(record); p.Login+p.Display != "" && !isFooter(p) {
			pupils = append(pupils, p)
		}
	}
	for _, row := range unheaded {
		ignored = append(ignored, row.Sheet)
	}
	return pupils, slices.Compact(ignored), nil
}

func isFooter(p Pupil) bool {
	return footer.MatchString(p.Row.Cells[slices.IndexFunc(p.Row.Cells, func(cell string) bool { return cell != "" })])
}

func headedPupil(r sheet.Record) Pupil {
	p := Pupil{Row: r.Row, Password: r.Get(passwordField), Group: r.Get(groupField)}
	logins, name := []string{loginField, numberField, emailField}, r.Get(nameField)
	if r.Has(nameField) && r.Has(displayField) && !r.Has(loginField) && !r.Has(numberField) {
		logins, name = []string{nameField}, "" // as the API calls the two
	}
	if r.Has(familyField) {
		name = fullName(cmp.Or(r.Get(givenField), name), r.Get(familyField))
	}
	p.Display = tidyName(cmp.Or(r.Get(displayField), name, r.Get(givenField)))
	if i := slices.IndexFunc(logins, r.Has); i >= 0 {
		p.Login = r.Get(logins[i])
		p.Nameless = logins[i] == numberField && p.Display == "" && slices.ContainsFunc([]string{displayField, nameField, familyField}, r.Has)
	} else {
		p.Named = true
	}
	return p
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func fullName(given, family string) string {
	if strings.ContainsFunc(family, isHan) {
		return family + given
	}
	return given + " " + family
}

// paddedName is a name of two characters, spaced out to line up with those of three.
var paddedName = regexp.MustCompile(`^(\p{Han}) (\p{Han})$`)

func tidyName(name string) string {
	return paddedName.ReplaceAllString(strings.Join(strings.Fields(norm.NFC.String(name)), " "), "$1$2")
}

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }

// isTwoHeadings recognises headings that only a blank sets apart, as in a list typed by hand.
func isTwoHeadings(cell string) bool {
	words := strings.Fields(cell)
	for i := 1; i < min(len(words), 4) && !hasDigit(cell); i++ {
		if rosterHeadings.Has(strings.Join(words[:i], " ")) && rosterHeadings.Has(strings.Join(words[i:], " ")) {
			return true
		}
	}
	return false
}

// unheadedPupils reads a bare list: of names, of numbers, or of both in either order.
func unheadedPupils(rows []sheet.Row) ([]Pupil, error) {
	var pupils []Pupil
	numbered, paired := 0, 0
	for _, row := range rows {
		cells := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
		if words := strings.Fields(cells[0]); len(cells) == 1 && len(words) > 1 {
			if last := len(words) - 1; hasDigit(words[0]) {
				cells = []string{words[0], strings.Join(words[1:], " ")}
			} else if hasDigit(words[last]) {
				cells = []string{strings.Join(words[:last], " "), words[last]}
			}
		}
		p := Pupil{Row: row}
		switch {
		case isFooter(p) || len(pupils) == 0 && len(cells) == 1 && isTwoHeadings(cells[0]):
			continue
		case len(cells) > 2:
			return nil, fmt.Errorf("%s has %d columns, and no row of headings says what they are: add one, such as Student number and Name, or 学号 and 姓名", row, len(cells))
		case len(cells) == 1 && hasDigit(cells[0]):
			p.Login = cells[0]
		case len(cells) == 1:
			p.Display, p.Named = tidyName(cells[0]), true
		case hasDigit(cells[1]) && !hasDigit(cells[0]):
			p.Login, p.Display = cells[1], tidyName(cells[0])
		default:
			p.Login, p.Display = cells[0], tidyName(cells[1])
		}
		if pupils = append(pupils, p); hasDigit(p.Login) {
			numbered++
		}
		paired += len(cells) - 1
	}
	// A row that is unlike most, such as a title or unknown headings, is reported and not made a pupil.
	for i := range pupils {
		p := &pupils[i]
		if 2*numbered > len(pupils) && !hasDigit(p.Login) {
			p.Login, p.Named = "", false
		}
		p.Nameless = 2*paired > len(pupils) && p.Display == ""
	}
	return pupils, nil
}
