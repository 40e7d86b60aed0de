-- One row per parcel source table: its latest load, with the publisher's own date and columns.
with loads as (select * from {{ source('tsdbt', 'loads') }}),

snapshots as (select * from {{ source('tsdbt', 'schema_snapshots') }})

select distinct on (loads.source_name, loads.table_name)
    loads.source_name,
    loads.table_name,
    (loads.publisher_edited_at at time zone 'UTC')::date as published_on,
    snapshots.columns,
    -- The sample publisher says so in its fields' descriptions, so this follows the data wherever it is built.
    snapshots.columns @> '[{"description": "Generated sample data."}]' as is_sample
from loads
inner join snapshots on snapshots.load_id = loads.load_id
where loads.project = {{ sql_text(project_name) }}
    and loads.source_name in ('wa_counties', 'wa_state')
    and loads.status = 'success'
    and loads.scope in ('full', 'incremental', 'sample', 'schema-only')
order by loads.source_name, loads.table_name, loads.load_id desc
