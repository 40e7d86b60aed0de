-- One row per land use code that the state defines or uses. A code outside its domain has no label.
with loads as (select * from {{ ref('stg_parcel_loads') }}),

codes as (select * from {{ ref('int_state_codes') }}),

defined as (
    select (coded ->> 'code')::integer as land_use, min(coded ->> 'label') as label
    from loads
    cross join jsonb_array_elements(loads.columns) as field
    cross join jsonb_array_elements(field -> 'coded_values') as coded
    where loads.source_name = 'wa_state' and loads.table_name = 'parcels' and field ->> 'raw_name' = 'landuse_cd'
    group by (coded ->> 'code')::integer
),

used as (select land_use, sum(row_count) as state_rows from codes where land_use is not null group by land_use)

select
    land_use,
    defined.label,
    defined.label is not null as is_in_domain,
    coalesce(used.state_rows, 0)::integer as state_rows
from defined
full join used using (land_use)
