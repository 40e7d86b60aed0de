-- One row per property: what the model reads. Of repeated rows, the one with the latest sale stands.
select distinct on (property_id)
    property_id,
    concat_ws(' #', location, unit) as address,
    category_code_description as category,
    case
        -- Single family, multi family and mixed use. Sales of houses say little about the rest.
        when coalesce(category_code, '') not in ('1', '2', '3') then 'not_residential'
        when coalesce(total_livable_area, 0) <= 0 then 'no_livable_area'
    end as unvalued_reason,
    st_x(geom) as longitude,
    st_y(geom) as latitude,
    total_livable_area,
    total_area,
    nullif(year_built, 0) as year_built,
    interior_condition,
    exterior_condition,
    number_of_bedrooms,
    number_of_bathrooms,
    number_stories,
    garage_spaces,
    fireplaces,
    frontage,
    depth,
    category_code,
    building_code,
    building_code_new,
    quality_grade,
    central_air,
    basements,
    type_heater,
    general_construction,
    view_type,
    zoning,
    left(zip_code, 5) as zip_code,
    sale_date,
    sale_price,
    -- Zeros stand for a deed that is not known.
    nullif(ltrim(book_and_page, '0'), '') as deed,
    (_loaded_at at time zone 'UTC')::date as loaded_on,
    -- For the ratio study alone. The model refuses it as a feature.
    market_value as city_value
from {{ ref('opa_properties') }}
where property_id is not null
order by property_id, sale_date desc nulls last, sale_price desc nulls last, total_livable_area desc nulls last
