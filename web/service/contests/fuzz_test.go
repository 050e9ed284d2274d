package contests

import (
	"errors"
	"testing"

	"gavel/web/service"
)

func FuzzContestFile(f *testing.F) {
	for name, content := range map[string]string{
		"contest.yaml":       "name: A\nstart-time: 2030-01-01T09:00:00+01\nduration: 5:00:00\npenalty-time: 20\nlanguages: [{id: c}]\nproblems: [{letter: A}]",
		"problems.yaml":      "- {id: sum, label: A, rgb: '#fff', ordinal: 1}",
		"teams.json":         `[{"id": "1", "name": "One", "group_ids": ["g"], "organization_id": "o", "location": {"description": "A1"}}]`,
		"organizations.json": `[{"id": "o", "name": "Uni"}]`,
		"accounts.yaml":      "- &a {id: 1, username: team1, password: x, type: team, team_id: 1, ip: 10.0.0.1}\n- *a",
		"teams.tsv":          "teams\t1\n1\t7\tg\tOne\tUni\tU\tNLD\n",
		"accounts.tsv":       "accounts\t1\nteam\tOne\tteam1\tsecret\n",
		"groups.tsv":         "groups\t1\ng\tGuests\n",
		"list.csv":           "team,login,role,seat\nOne,one,team,A1\n",
	} {
		f.Add(name, []byte(content))
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		read, err := readContestFiles([]ContestFile{{name, data}})
		if _, worded := errors.AsType[*service.Error](err); err != nil && !worded {
			t.Fatalf("the sender would be told only that the server failed: %v", err)
		}
		if err == nil && read.contest != nil {
			_ = read.contest.applyTo(new(ContestSettings)) // it may refuse, but not panic
		}
	})
}
