-- One row per row of the state's File_Date table: when it took its copy of each county.
with file_dates as (select * from {{ source('wa_state', 'file_dates') }}),

counties as (select * from {{ ref('wa_county_names') }}),

-- COUNTY_NM holds a code, except for the counties of two words, which it names with or without the space.
renamed as (
    select
        {{ clean_text('county_nm') }} as stated_county,
        (file_date::timestamptz at time zone 'UTC')::date as file_date
    from file_dates
)

select
    counties.county_fips,
    renamed.stated_county,
    renamed.stated_county !~ '^[0-9]+$' as is_name,
    renamed.file_date
from renamed
left join counties
    on counties.county_fips = lpad(renamed.stated_county, 3, '0')
    or lower(replace(counties.county_name, ' ', '')) = lower(replace(renamed.stated_county, ' ', ''))
