# Single-family sales of 2021-22 in a 2022-23 edition of the city's properties file, which has `lat` and `lng`.
id: parcel_number
price: sale_price
date: sale_date
longitude: lng
latitude: lat
deed: nullif(ltrim(trim(book_and_page), '0'), '')
official_value: market_value
unvalued_reason: >-
  case when (
    trim(category_code) = '1' and left(sale_date, 4) in ('2021', '2022')
    and total_livable_area::float8 > 0 and market_value::float8 > 0
  ) is not true then 'out_of_scope' end
traits: [total_livable_area, total_area, year_built, interior_condition]
numbers:
  - exterior_condition
  - number_of_bedrooms
  - number_of_bathrooms
  - number_stories
  - garage_spaces
  - fireplaces
  - frontage
  - depth
categories:
  - building_code
  - building_code_new
  - quality_grade
  - central_air
  - basements
  - type_heater
  - general_construction
  - view_type
  - zoning
  - zip_code
hold_out: { folds: 5 }
