package judge0

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofiber/fiber/v2"
	"golang.org/x/sys/unix"

	"gavel/judge/language"
	"gavel/systemd/version"
	"gavel/web/judge0/runs"
	"gavel/web/judge0/wire"
	"gavel/web/route"
)

func texts() map[string]string {
	name := "gavel " + version.String()
	return map[string]string{
		"/":        name + " serves the API of Judge0 " + wire.Version + " here.\n",
		"/version": wire.Version,
		"/isolate": name + " has a sandbox of its own, and does not use isolate.\n",
		"/license": "This server is " + name + ". It holds none of Judge0's code, and is not under Judge0's licence.\n",
	}
}

func about(r *route.Request) error {
	return r.JSON(fiber.Map{"version": wire.Version, "homepage": r.Site() + "/", "source_code": "", "maintainer": "gavel " + version.String()})
}

func statuses(r *route.Request) error {
	var all []wire.Described
	for s := wire.InQueue; s <= wire.ExecFormatError; s++ {
		all = append(all, s.Described())
	}
	return r.JSON(all)
}

type listedLanguage struct {
	wire.Language
	Archived *bool `json:"is_archived,omitempty"`
}

func (d door) languages(withArchived bool) func(*route.Request) error {
	return func(r *route.Request) error {
		list := []listedLanguage{}
		for _, l := range wire.Languages {
			if _, err := d.RunTerms().Installed(l.Own); err != nil {
				continue
			}
			if list = append(list, listedLanguage{Language: l}); withArchived {
				list[len(list)-1].Archived = new(false)
			}
		}
		slices.SortFunc(list, func(a, b listedLanguage) int { return cmp.Compare(a.Name, b.Name) })
		return r.JSON(list)
	}
}

func (d door) language(r *route.Request) error {
	id, _ := strconv.Atoi(r.Params("id")) // No language has the id 0.
	l := wire.LanguageOf(id)
	own, err := d.RunTerms().Installed(l.Own)
	if err != nil {
		return fiber.ErrNotFound
	}
	reply := fiber.Map{"id": l.ID, "name": l.Name, "is_archived": false, "source_file": nil, "compile_cmd": nil, "run_cmd": nil}
	if l.ID != wire.MultiFile {
		reply["source_file"], reply["run_cmd"] = l.SourceFile, commandLine(own, own.Run, l.SourceFile)
		if own.Compiler != "" {
			reply["compile_cmd"] = commandLine(own, own.Compile, "%s "+l.SourceFile)
		}
	}
	return r.JSON(reply)
}

// commandLine shows one of a language's commands, without what only makes it start sooner.
func commandLine(l *language.Language, command []string, source string) string {
	return strings.NewReplacer(
		"{compiler}", l.Compiler, "{runtime}", l.Runtime, "{sources}", source, "{entry}", source,
		"{program}", ".", "{class}", "Main", " {fast}", "", " {linker}", "",
	).Replace(strings.Join(command, " "))
}

func (d door) config(r *route.Request) error {
	terms := d.RunTerms()
	info := terms.Info()
	maps.Copy(info, fiber.Map{
		"maintenance_mode": false, "use_docs_as_homepage": false, "submission_cache_duration": 0,
		"enable_wait_result": true, "enable_submission_delete": true, "enable_command_line_arguments": true,
		"enable_compiler_options": true, "allowed_languages_for_compile_options": []string{},
		"enable_callbacks": terms.TakesCallbacks, "callbacks_max_tries": runs.CallbackTries, "callbacks_timeout": runs.CallbackTimeout.Seconds(),
		"enable_additional_files": true, "max_extract_size": wire.MaxUnzipped >> 10,
		"enable_batched_submissions": true, "max_submission_batch_size": wire.MaxBatch, "max_queue_size": terms.MaxQueue,
	})
	return r.JSON(info)
}

func system(r *route.Request) error {
	var name unix.Utsname
	var machine unix.Sysinfo_t
	if err := cmp.Or(unix.Uname(&name), unix.Sysinfo(&machine)); err != nil {
		return err
	}
	return r.JSON(fiber.Map{
		"Architecture": unix.ByteSliceToString(name.Machine[:]), "CPU(s)": strconv.Itoa(runtime.NumCPU()),
		"Mem": humanize.IBytes(machine.Totalram * uint64(machine.Unit)), "Swap": humanize.IBytes(machine.Totalswap * uint64(machine.Unit)),
	})
}

func (d door) workers(r *route.Request) error {
	w := d.Workers()
	idle, paused := w.Slots-w.Busy, 0
	if w.Paused {
		idle, paused = 0, idle
	}
	return r.JSON([]fiber.Map{{
		"queue": wire.Version, "size": w.Queued, "available": w.Slots, "idle": idle, "working": w.Busy, "paused": paused, "failed": 0,
	}})
}

// statistics counts the runs that are still kept, of those that the caller may see.
func (d door) statistics(r *route.Request) error {
	const day = 24 * time.Hour
	now, size := time.Now().UTC(), int64(0)
	tomorrow := now.Truncate(day).Add(day)
	byLanguage, byStatus, byAge := map[int]int{}, map[wire.Status]int{}, map[time.Duration]int{}
	total, err := d.EachRun(r.Caller, func(e *runs.Entry) bool {
		byLanguage[e.Language]++
		byStatus[e.Status]++
		byAge[tomorrow.Sub(e.Created)/day]++
		size += e.Size()
		return true
	})
	if err != nil {
		return err
	}
	month := map[string]int{}
	for age := 1; age <= 30; age++ {
		month[now.AddDate(0, 0, -age).Format(time.DateOnly)] = byAge[time.Duration(age)]
	}
	return r.JSON(fiber.Map{
		"created_at": wire.Timestamp(now), "cached_until": wire.Timestamp(now),
		"submissions": fiber.Map{"total": total, "today": byAge[0], "last_30_days": month},
		"languages":   ranked(byLanguage, "language", func(id int) string { return wire.LanguageOf(id).Name }),
		"statuses":    ranked(byStatus, "status", wire.Status.String),
		"database":    fiber.Map{"size_pretty": humanize.IBytes(uint64(size)), "size_in_bytes": size},
	})
}

// ranked lists counts, the largest first.
func ranked[ID ~int](counts map[ID]int, kind string, name func(ID) string) []fiber.Map {
	rows := []fiber.Map{}
	for _, id := range slices.SortedFunc(maps.Keys(counts), func(a, b ID) int { return cmp.Or(counts[b]-counts[a], int(a-b)) }) {
		rows = append(rows, fiber.Map{kind: fiber.Map{"id": id, "name": name(id)}, "count": counts[id]})
	}
	return rows
}
