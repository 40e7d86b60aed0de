-- The canary: the two marts together account for every staged row of every county.
with staged as ({{ all_counties('stg_parcels') }}),

published as (select * from {{ ref('dim_parcel') }}),

quarantined as (select * from {{ ref('parcels_rejected') }}),

counts as materialized (
    select
        (select count(*) from staged) as staged_rows,
        (select coalesce(sum(source_record_count), 0) from published) as published_rows,
        (select count(*) from quarantined) as quarantined_rows
)

select staged_rows, published_rows, quarantined_rows from counts where staged_rows <> published_rows + quarantined_rows
