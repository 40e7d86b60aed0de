{{ conform_parcels('spokane') }}
