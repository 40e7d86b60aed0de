import { PROJECT_FILES } from "./dbt-project.ts";

const LAYERS = 10;
const MODELS_PER_YAML_FILE = 20;

interface Model {
  readonly name: string;
  readonly layer: number;
  readonly materialized: "table" | "view";
  /** Its SQL, given how to spell a parent, the macro's column and the var. */
  sql(ref: (name: string) => string, dollars: string, minimum: string): string;
}

/** Ten layers of tiny models. Every second layer is views, and each model past the first layer joins two of the layer before. */
function modelsOf(count: number): Model[] {
  const width = Math.ceil(count / LAYERS);
  return Array.from({ length: count }, (_, index): Model => {
    const layer = Math.floor(index / width);
    const parent = (step: number): string => `model_${(layer - 1) * width + ((index * step + step) % width)}`;
    return {
      name: `model_${index}`,
      layer,
      materialized: layer % 2 === 0 ? "table" : "view",
      sql: (ref, dollars, minimum) =>
        layer === 0
          ? `select id, id * ${index + 1} as cents, 'item ' || id as label\nfrom generate_series(1, 10) as id\n`
          : `with a as (select * from ${ref(parent(1))}),
b as (select * from ${ref(parent(7))})
select a.id, (a.cents + b.cents) % 100000 as cents, a.label, ${dollars} as dollars
from a join b on a.id = b.id
where a.id > ${minimum}
`,
    };
  });
}

/** A dbt project of `count` models, each with a macro call, a var, a config and two tests. */
export function layeredProject(count: number): Record<string, string> {
  const files: Record<string, string> = {
    ...PROJECT_FILES,
    "macros/to_dollars.sql": "{% macro to_dollars(column) %}round({{ column }} / 100.0, 2){% endmacro %}\n",
  };
  for (const [index, model] of modelsOf(count).entries()) {
    const body = model.sql((name) => `{{ ref('${name}') }}`, "{{ to_dollars('a.cents') }}", "{{ var('minimum') }}");
    files[`models/layer_${model.layer}/${model.name}.sql`] =
      `{{ config(materialized='${model.materialized}') }}\n${body}`;
    const yaml = `models/properties_${Math.floor(index / MODELS_PER_YAML_FILE)}.yml`;
    files[yaml] = `${files[yaml] ?? "version: 2\nmodels:\n"}  - name: ${model.name}
    description: A generated model.
    columns:
      - name: id
        data_tests: [unique, not_null]
`;
  }
  return files;
}

/** The same models and tests as one script, with no safety at all. */
export function layeredScript(count: number): string {
  return modelsOf(count)
    .map(
      (model) => `create ${model.materialized} ${model.name} as ${model.sql(String, "round(a.cents / 100.0, 2)", "0")};
select count(*) from (select id from ${model.name} where id is not null group by id having count(*) > 1) as failing;
select count(*) from ${model.name} where id is null;`,
    )
    .join("\n");
}
