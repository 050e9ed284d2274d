package contests

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
	"gavel/web/service"
	"gavel/web/sheet"
)

const (
	// MaxContestFiles bounds the bytes of an import, packed and unpacked.
	MaxContestFiles = 32 << 20
	maxContestFile  = sheet.MaxSize
)

// ContestFile is an uploaded or pasted file. Its name may be empty.
type ContestFile struct {
	Name string
	Data []byte
}

// ReadContestFiles takes in the files of an import.
func ReadContestFiles(uploads iter.Seq2[service.Upload, error]) (files []ContestFile, _ error) {
	const maxFiles = 20
	room := int64(MaxContestFiles)
	for upload, err := range uploads {
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(io.LimitReader(upload.Body, room+1))
		if err != nil {
			return nil, err
		}
		if room -= int64(len(data)); room < 0 || len(files) == maxFiles {
			return nil, service.Errorf(service.TooLarge, "An import takes up to %d files and %d MiB.", maxFiles, MaxContestFiles>>20)
		}
		files = append(files, ContestFile{upload.Name, data})
	}
	return files, nil
}

// icpcName matches the names of the ICPC files, also as in "teams (1).json".
var icpcName = regexp.MustCompile(`^(contest|problem|group|organi[sz]ation|team|account).*\.(json|ya?ml|tsv)$`)

// contestFiles is what a set of files says.
type contestFiles struct {
	enrolment
	// contest and problems are nil without such a file.
	contest  *icpcObject
	problems []icpcObject
}

func readContestFiles(files []ContestFile) (*contestFiles, error) {
	read := &contestFiles{}
	for _, f := range files {
		unpacked, err := unpackContestFile(f)
		if err != nil {
			return nil, err
		}
		for _, f := range unpacked {
			if f.Name = cmp.Or(f.Name, "the upload"); len(f.Data) > maxContestFile {
				return nil, service.Errorf(service.TooLarge, "%.100s is larger than %d MiB.", f.Name, maxContestFile>>20)
			}
			if err := read.add(f); err != nil {
				return nil, placed(f.Name, err)
			}
		}
	}
	return read, nil
}

// unpackContestFile takes the ICPC files out of a zip, from the level nearest its top. Any other file stays as it is.
func unpackContestFile(f ContestFile) (files []ContestFile, _ error) {
	if !bytes.HasPrefix(f.Data, []byte("PK\x03\x04")) {
		return []ContestFile{f}, nil
	}
	archive, err := zip.NewReader(bytes.NewReader(f.Data), int64(len(f.Data)))
	if err != nil || slices.ContainsFunc(archive.File, func(e *zip.File) bool { return e.Name == "[Content_Types].xml" }) {
		return []ContestFile{f}, nil // a workbook, or for its reader to refuse
	}
	depth := func(e *zip.File) int { return strings.Count(strings.ReplaceAll(e.Name, `\`, "/"), "/") }
	base := func(e *zip.File) string { return strings.ToLower(path.Base(strings.ReplaceAll(e.Name, `\`, "/"))) }
	entries := slices.DeleteFunc(archive.File, func(e *zip.File) bool {
		return !icpcName.MatchString(base(e)) || strings.HasPrefix(base(e), "problem.")
	})
	if len(entries) == 0 {
		return nil, service.Errorf(service.Invalid, "The zip holds none of contest.yaml, problems.yaml, groups.json, organizations.json, teams.json and accounts.yaml.")
	}
	top, room := depth(slices.MinFunc(entries, func(a, b *zip.File) int { return depth(a) - depth(b) })), uint64(MaxContestFiles)
	for _, e := range entries {
		if depth(e) > top {
			continue
		}
		if e.UncompressedSize64 > room {
			return nil, service.Errorf(service.TooLarge, "The zip unpacks to more than %d MiB.", MaxContestFiles>>20)
		}
		room -= e.UncompressedSize64
		content, err := e.Open()
		var data []byte
		if err == nil {
			data, err = io.ReadAll(content)
			err = errors.Join(err, content.Close())
		}
		if err != nil {
			return nil, service.Errorf(service.Invalid, "%.100s is damaged or encrypted in the zip: %v.", e.Name, err)
		}
		files = append(files, ContestFile{base(e), data})
	}
	return files, nil
}

var (
	// structured matches the start of JSON or YAML.
	structured = regexp.MustCompile(`\A(?:\s*#.*\n)*\s*(?:[\[{]\s*["{\]\n]|---|-\s+[\w-]+:|[\w-]+:(?: |\n))`)
	tsvVersion = regexp.MustCompile(`(?i)\A(File_Version|groups|teams|accounts)\t[12]\s*\n`)
)

func (read *contestFiles) add(f ContestFile) error {
	name, kind := strings.ToLower(path.Base(f.Name)), ""
	if m := icpcName.FindStringSubmatch(name); m != nil {
		kind = strings.Replace(m[1], "organis", "organiz", 1)
	}
	text, guess := tree.Text(f.Data)
	switch extension := path.Ext(name); {
	case bytes.HasPrefix(f.Data, []byte("PK")) && !tsvVersion.MatchString(text) && bytes.IndexByte(f.Data, 0) >= 0:
		return read.addSheet(f)
	case tsvVersion.MatchString(text):
		read.assume(f.Name, guess)
		return read.addTSV(f.Name, kind, text)
	case extension == ".json" || extension == ".yaml" || extension == ".yml" || structured.MatchString(text):
		read.assume(f.Name, guess)
		return read.addObjects(f.Name, kind, text)
	}
	return read.addSheet(f)
}

func (read *contestFiles) assume(name, encoding string) {
	if encoding != "" {
		read.notes = append(read.notes, name+" is not Unicode, and was read as "+encoding+".")
	}
}

var teamHeadings = sheet.Headings{
	"id":           {"team id", "team number", "队伍编号", "队号", "id"},
	"team":         {"team name", "team", "队名", "队伍名称", "队伍名", "队伍"},
	"person":       {"name", "display name", "full name", "contestant", "姓名", "选手", "选手姓名", "名称"},
	"organization": {"organization", "organisation", "institution", "university", "school", "affiliation", "学校", "学校名称", "单位", "院校"},
	"category":     {"category", "categories", "group", "groups", "division", "组别", "类别", "分组"},
	"seat":         {"seat", "location", "room", "座位", "座位号", "机位"},
	"login":        {"login", "username", "user", "account", "student number", "student id", "账号", "帐号", "用户名", "学号", "考号", "准考证号"},
	"password":     {"password", "密码"},
	"address":      {"ip", "ip address", "ip地址"},
	"role":         {"role", "角色"},
}

// addSheet takes a row for each team or member of staff. Each gets an account.
func (read *contestFiles) addSheet(f ContestFile) error {
	table, err := sheet.Read(f.Data, "")
	if err != nil {
		return service.Errorf(service.Invalid, "%s.", strings.TrimSuffix(err.Error(), "."))
	}
	read.assume(f.Name, table.Guess)
	records, unheaded := table.Records(teamHeadings)
	if len(records) == 0 {
		return service.Errorf(service.Invalid, `There are no rows below a row of headings, such as "team", "organisation", "category", "seat", "login" and "password".`)
	}
	if len(unheaded) > 0 {
		read.notes = append(read.notes, "A sheet without headings was passed over, from "+unheaded[0].String()+" on.")
	}
	for _, r := range records {
		column := func(field string) *string {
			if !r.Has(field) {
				return nil
			}
			return new(oneLine(r.Get(field)))
		}
		account := accountRow{
			where: r.String(), login: r.Get("login"), password: r.Get("password"), displayName: r.Get("person"),
			role: roleNamed(cmp.Or(r.Get("role"), "team")), address: column("address"),
		}
		if account.role != AsTeam {
			read.accounts = append(read.accounts, account)
			continue
		}
		name := oneLine(cmp.Or(r.Get("team"), r.Get("person"), account.login))
		row := teamRow{where: r.String(), id: r.Get("id"), account: &account, TeamChange: TeamChange{Name: &name, Organization: column("organization"), Seat: column("seat")}}
		if r.Has("category") {
			names := strings.FieldsFunc(r.Get("category"), func(c rune) bool { return strings.ContainsRune(";；|、\n", c) })
			row.Categories = new(slices.DeleteFunc(service.Mapped(names, strings.TrimSpace), func(name string) bool { return name == "" }))
		}
		read.teams = append(read.teams, row)
	}
	return nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// roleNamed never makes an admin: a file's administrators join the jury.
func roleNamed(name string) ContestRole {
	name = strings.ToLower(name)
	return cmp.Or(map[string]ContestRole{
		"judge": AsJury, "admin": AsJury, "裁判": AsJury, "runner": AsRunner, "气球": AsRunner, "志愿者": AsRunner,
		"analyst": AsFeed, "api_reader": AsFeed, "cds": AsFeed, "队伍": AsTeam, "选手": AsTeam, "contestant": AsTeam,
	}[name], ContestRole(name))
}
