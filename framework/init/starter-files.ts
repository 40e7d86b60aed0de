/** A small project that builds with nothing configured, by path. */
export function starterFiles(name: string): Record<string, string> {
  return {
    "manifest.yml": `name: ${JSON.stringify(name)}

# With no target here and no DATABASE_URL, tsdbt builds in a local database of the project's own.

vars:
  srid: 4326

# To load a dataset of your own, run \`tsdbt generate staging --source <name> --url <its page>\`,
# then \`tsdbt extract\`.
`,
    "seeds/sample_trees.csv": `tree_id,species,height_m,longitude,latitude
1,oak,18.5,10.0012,50.0031
2,oak,21.0,10.0047,50.0008
3,maple,12.5,10.0025,50.0044
4,maple,9.0,10.0063,50.0019
5,linden,15.0,10.0038,50.0027
6,oak,7.5,10.0054,50.0052
`,
    "seeds/seeds.yml": `seeds:
  - name: sample_trees
    description: Generated sample data. These trees do not exist.
`,
    "models/trees.sql": `-- One row per tree, as a point.
{{ config(materialized='table') }}

select
    tree_id,
    species,
    height_m,
    st_setsrid(st_makepoint(longitude, latitude), {{ var('srid') }})::geometry(Point, {{ var('srid') }}) as geom
from {{ ref('sample_trees') }}
`,
    "models/species.sql": `-- One row per species.
select
    species,
    count(*) as tree_count,
    max(height_m) as tallest_m
from {{ ref('trees') }}
group by species
`,
    "models/models.yml": `models:
  - name: trees
    description: The generated sample trees, as points.
    columns:
      - name: tree_id
        data_tests: [unique, not_null]
      - name: geom
        data_tests: [not_null, valid_geometry]

  - name: species
    columns:
      - name: species
        data_tests: [unique]
`,
    "tests/trees_have_height.sql": `-- A test fails if it returns rows.
select tree_id, height_m
from {{ ref('trees') }}
where height_m <= 0
`,
  };
}
