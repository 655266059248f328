package bag

import (
	"database/sql"
	"io"
	"io/fs"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver
	"modernc.org/sqlite/vfs"
)

// database is SQLite reading a file's contents through us. So it takes no locks and writes nothing beside
// the bag, and reads a decompressed file or one with a write-ahead log like any other.
type database struct {
	*sql.DB
	close func()
	// mostRows is more than the file has room for. Pages that point to the same child could give rows without end.
	mostRows int64
}

func (f *file) openDatabase() (*database, error) {
	contents, release, err := f.open()
	if err != nil {
		return nil, err
	}
	name, system, err := vfs.New(oneFile{io.NewSectionReader(&window{source: contents, end: f.size}, 0, f.size)})
	if err != nil {
		release()
		return nil, err
	}
	db, err := sql.Open("sqlite", "file:"+databaseName+"?immutable=1&_pragma=cell_size_check(1)&_pragma=cache_size(64)&vfs="+name)
	closeAll := sync.OnceFunc(func() {
		if db != nil {
			db.Close()
		}
		system.Close()
		release()
	})
	if err != nil {
		closeAll()
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return &database{db, closeAll, f.size / 4}, nil
}

// query lends a connection to the file.
func (f *file) query(use func(*database) error) error {
	db, err := f.openDatabase()
	if err != nil {
		return err
	}
	defer db.close()
	return use(db)
}

// each scans every row of a query into columns, and then calls visit.
func (db *database) each(query string, columns []any, visit func() error) error {
	return db.eachRow(query, func(rows *sql.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		return visit()
	})
}

// eachText visits rows of an id and any number of texts.
func (db *database) eachText(query string, visit func(id int64, texts []string) error) error {
	return db.eachRow(query, func(rows *sql.Rows) error {
		names, err := rows.Columns()
		if err != nil {
			return err
		}
		var id int64
		texts, columns := make([]string, len(names)-1), []any{&id}
		for i := range texts {
			columns = append(columns, &texts[i])
		}
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		return visit(id, texts)
	})
}

func (db *database) eachRow(query string, visit func(*sql.Rows) error) error {
	rows, err := db.Query(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for left := db.mostRows; rows.Next(); left-- {
		if left == 0 {
			return errInconsistent
		}
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

const databaseName = "bag.db3"

// oneFile is a file system, its only file, and that file's description.
type oneFile struct{ *io.SectionReader }

func (f oneFile) Open(name string) (fs.File, error) {
	if name != databaseName {
		return nil, fs.ErrNotExist
	}
	return f, nil
}

func (f oneFile) Stat() (fs.FileInfo, error) { return f, nil }
func (oneFile) Close() error                 { return nil }
func (oneFile) Name() string                 { return databaseName }
func (oneFile) Mode() fs.FileMode            { return 0o444 }
func (oneFile) ModTime() time.Time           { return time.Time{} }
func (oneFile) IsDir() bool                  { return false }
func (oneFile) Sys() any                     { return nil }
