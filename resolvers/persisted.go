package resolvers

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"satchel/internal/fault"
)

const persistedQueryBytes = 8 << 20

// persistedQueries holds the texts of automatic persisted queries, by their hashes.
type persistedQueries struct{ texts *otter.Cache[string, string] }

func newPersistedQueries() persistedQueries {
	return persistedQueries{otter.Must(&otter.Options[string, string]{
		MaximumWeight: persistedQueryBytes,
		Weigher:       func(hash, query string) uint32 { return uint32(cacheEntryBytes + len(hash) + len(query)) },
	})}
}

func (p persistedQueries) Get(_ context.Context, hash string) (string, bool) {
	return p.texts.GetIfPresent(hash)
}

func (p persistedQueries) Add(_ context.Context, hash, query string) { p.texts.Set(hash, query) }

// resolve fills in the query that a hash stands for, or keeps the one that comes with it.
func (p persistedQueries) resolve(ctx context.Context, params *graphql.RawParams) error {
	if params.Extensions["persistedQuery"] == nil {
		return nil
	}
	ctx = graphql.WithOperationContext(ctx, &graphql.OperationContext{})
	switch problem := (extension.AutomaticPersistedQuery{Cache: p}).MutateOperationParameters(ctx, params); {
	case problem == nil:
		return nil
	case problem.Extensions["code"] == string(fault.PersistedQueryNotFound):
		return fault.New(fault.PersistedQueryNotFound, "%s", problem.Message)
	default:
		return problem
	}
}

// AllowList has the only operations that players may run. If it is nil, they may run any.
type AllowList map[signature]bool

// signature identifies an operation and its fragments, whatever their spacing, comments and order.
type signature [sha256.Size]byte

// LoadAllowList reads every .graphql file in a folder and those below it.
func LoadAllowList(folder fs.FS) (AllowList, error) {
	list := AllowList{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".graphql" {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		d, problems := parseDocument(nil, string(text))
		if problems != nil {
			problems[0].SetFile(name)
			return problems[0]
		}
		for operation := range d.operations {
			list[signatureOf(operation)] = true
		}
		return nil
	})
	if err == nil && len(list) == 0 {
		err = fmt.Errorf("no .graphql file in the folder: %w", fs.ErrNotExist)
	}
	return list, err
}

func signatureOf(operation *ast.OperationDefinition) signature {
	alone := &ast.QueryDocument{Operations: ast.OperationList{operation}}
	used := walkVariables(operation).fragments
	for _, name := range slices.Sorted(maps.Keys(used)) {
		alone.Fragments = append(alone.Fragments, used[name])
	}
	hash := sha256.New()
	formatter.NewFormatter(hash).FormatQueryDocument(alone)
	return signature(hash.Sum(nil))
}
