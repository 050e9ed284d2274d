package e2e

import "gavel/web/servertest"

func init() { permissionTables = append(permissionTables, storageRows) }

func storageRows(w *world) []row {
	spare := func() { w.create("teacher", problems+"?problem=doomed", servertest.Zip(w.t, sumTests)) }
	return []row{
		{route: "GET /api/v1/backups", who: "admin"},
		{route: "POST /api/v1/backups", who: "admin"},
		{route: "GET /admin/backups", who: "admin"},
		{route: "POST /admin/backups", who: "admin"},
		{route: "GET /api/v1/storage/archive", who: ""},
		{route: "POST /api/v1/storage/check", who: "admin", unaudited: true},
		{route: "POST /api/v1/storage/reclaim", who: "admin"},
		{route: "DELETE /api/v1/problems/:id", who: staff, path: problems + "/doomed", before: spare},
		{route: "POST /problems/:id/delete", who: staff, path: "/problems/doomed/delete", before: spare},
	}
}
