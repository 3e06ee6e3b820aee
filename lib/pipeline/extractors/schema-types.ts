/** The subtypes of schema.org's works, events, offers, organisations, people, places, products and services, as of `schema-dts` 2.1. */
const SUBTYPES: Record<string, string> = {
  Accommodation: `Apartment CampingPitch House Room Suite`,
  AdministrativeArea: `City Country SchoolDistrict State`,
  Article: `AdvertiserContentArticle NewsArticle Report SatiricalArticle ScholarlyArticle SocialMediaPosting
    TechArticle`,
  AudioObject: `Audiobook AudioObjectSnapshot`,
  AutomotiveBusiness: `AutoBodyShop AutoDealer AutoPartsStore AutoRental AutoRepair AutoWash GasStation
    MotorcycleDealer MotorcycleRepair`,
  BankAccount: `DepositAccount`,
  BlogPosting: `LiveBlogPosting`,
  BodyOfWater: `Canal LakeBodyOfWater OceanBodyOfWater Pond Reservoir RiverBodyOfWater SeaBodyOfWater Waterfall`,
  Book: `Audiobook SequentialArt`,
  BroadcastService: `RadioBroadcastService`,
  Certification: `DeclarationOfConformity DigitalProductPassport EnvironmentalProductDeclaration`,
  Church: `CatholicChurch`,
  CivicStructure: `Airport Aquarium Beach BoatTerminal Bridge BusStation BusStop Campground Cemetery Crematorium
    EducationalOrganization EventVenue FireStation GovernmentBuilding Hospital MovieTheater Museum
    MusicVenue Park ParkingFacility PerformingArtsTheater PlaceOfWorship Playground PoliceStation
    PublicToilet RVPark StadiumOrArena SubwayStation TaxiStand TrainStation Zoo`,
  Clip: `MovieClip RadioClip TVClip VideoGameClip`,
  Collection: `ProductCollection`,
  CollectionPage: `MediaGallery`,
  ComicStory: `ComicCoverArt`,
  Comment: `Answer CorrectionComment Question`,
  CoverArt: `ComicCoverArt`,
  CreativeWork: `AmpStory ArchiveComponent Article Atlas Blog Book Certification Chapter Claim Clip Code Collection
    ComicStory Comment Conversation Course CreativeWorkSeason CreativeWorkSeries Credential DataCatalog
    Dataset DefinedTermSet Diet DigitalDocument Drawing Episode ExercisePlan Game Guide HowTo
    HowToDirection HowToSection HowToStep HowToTip HyperToc HyperTocEntry LearningResource Legislation
    Manuscript Map MathSolver MediaObject MediaReviewItem Menu MenuSection Message Movie
    MusicComposition MusicPlaylist MusicRecording Painting Photograph Play Poster PublicationIssue
    PublicationVolume Quotation Review Sculpture Season SheetMusic ShortStory SoftwareApplication
    SoftwareSourceCode SpecialAnnouncement Statement Thesis TVSeason TVSeries VisualArtwork WebContent
    WebPage WebPageElement WebSite`,
  CreativeWorkSeason: `PodcastSeason RadioSeason TVSeason`,
  CreativeWorkSeries: `BookSeries MovieSeries Periodical PodcastSeries RadioSeries TVSeries VideoGameSeries`,
  Credential: `EducationalOccupationalCredential`,
  CriticReview: `ReviewNewsArticle`,
  DataFeed: `CompleteDataFeed`,
  Dataset: `DataFeed`,
  DigitalDocument: `NoteDigitalDocument PresentationDigitalDocument SpreadsheetDigitalDocument TextDigitalDocument`,
  EducationalOrganization: `CollegeOrUniversity ElementarySchool HighSchool MiddleSchool Preschool School`,
  EmergencyService: `FireStation Hospital PoliceStation`,
  EntertainmentBusiness: `AdultEntertainment AmusementPark ArtGallery Casino ComedyClub MovieTheater NightClub`,
  Episode: `PodcastEpisode RadioEpisode TVEpisode`,
  Event: `BusinessEvent ChildrensEvent ComedyEvent ConferenceEvent CourseInstance DanceEvent DeliveryEvent
    EducationEvent EventSeries ExhibitionEvent Festival FoodEvent Hackathon LiteraryEvent MusicEvent
    PerformingArtsEvent PublicationEvent SaleEvent ScreeningEvent SocialEvent SportsEvent TheaterEvent
    UserInteraction VisualArtsEvent`,
  FinancialProduct: `BankAccount CurrencyConversionService InvestmentOrDeposit LoanOrCredit PaymentCard
    PaymentService`,
  FinancialService: `AccountingService AutomatedTeller BankOrCreditUnion InsuranceAgency`,
  FoodEstablishment: `Bakery BarOrPub Brewery CafeOrCoffeeShop Distillery FastFoodRestaurant IceCreamShop Restaurant
    Winery`,
  Game: `VideoGame`,
  GovernmentBuilding: `CityHall Courthouse DefenceEstablishment Embassy LegislativeBuilding`,
  GovernmentOffice: `PostOffice`,
  HealthAndBeautyBusiness: `BeautySalon DaySpa HairSalon HealthClub NailSalon TattooParlor`,
  HomeAndConstructionBusiness: `Electrician GeneralContractor HousePainter HVACBusiness Locksmith MovingCompany
    Plumber RoofingContractor`,
  House: `SingleFamilyResidence`,
  HowTo: `Recipe`,
  ImageObject: `Barcode ImageObjectSnapshot`,
  InvestmentOrDeposit: `BrokerageAccount DepositAccount InvestmentFund`,
  Landform: `BodyOfWater Continent Mountain Volcano`,
  LearningResource: `Course Quiz Syllabus`,
  LegalService: `Attorney Notary`,
  Legislation: `LegislationObject`,
  LoanOrCredit: `CreditCard MortgageLoan`,
  LocalBusiness: `AnimalShelter ArchiveOrganization AutomotiveBusiness ChildCare Dentist DryCleaningOrLaundry
    EmergencyService EmploymentAgency EntertainmentBusiness FinancialService FoodEstablishment
    GovernmentOffice HealthAndBeautyBusiness HomeAndConstructionBusiness InternetCafe LegalService
    Library LodgingBusiness MedicalBusiness ProfessionalService RadioStation RealEstateAgent
    RecyclingCenter SelfStorage ShoppingCenter SportsActivityLocation Store TelevisionStation
    TouristInformationCenter TravelAgency`,
  LodgingBusiness: `BedAndBreakfast Campground Hostel Hotel Motel Resort VacationRental`,
  MediaGallery: `ImageGallery VideoGallery`,
  MediaObject: `AmpStory AudioObject DataDownload ImageObject LegislationObject MusicVideoObject TextObject
    VideoObject`,
  MedicalBusiness: `Audiology CommunityHealth Dentist Dermatology DietNutrition Emergency Geriatric Gynecologic
    MedicalClinic Midwifery Nursing Obstetric Oncologic Ophthalmology Optician Optometric
    Otolaryngologic Pediatric Pharmacy Physician Physiotherapy PlasticSurgery Podiatric PrimaryCare
    Psychiatric PublicHealth`,
  MedicalClinic: `CovidTestingFacility`,
  MedicalOrganization: `Dentist DiagnosticLab Hospital MedicalClinic Pharmacy Physician VeterinaryCare`,
  Message: `EmailMessage`,
  MusicPlaylist: `MusicAlbum MusicRelease`,
  NewsArticle: `AnalysisNewsArticle AskPublicNewsArticle BackgroundNewsArticle OpinionNewsArticle
    ReportageNewsArticle ReviewNewsArticle`,
  Offer: `AggregateOffer OfferForLease OfferForPurchase`,
  OnlineBusiness: `OnlineStore`,
  OnlineStore: `OnlineMarketplace`,
  Organization: `Airline Consortium Cooperative Corporation EducationalOrganization FundingScheme
    GovernmentOrganization LibrarySystem LocalBusiness MedicalOrganization NewsMediaOrganization NGO
    OnlineBusiness PerformingGroup PoliticalParty Project ResearchOrganization SearchRescueOrganization
    SportsOrganization WorkersUnion`,
  PaymentCard: `CreditCard`,
  PerformingGroup: `DanceGroup MusicGroup TheaterGroup`,
  Periodical: `ComicSeries Newspaper`,
  Person: `Patient`,
  Physician: `IndividualPhysician PhysiciansOffice`,
  Place: `Accommodation AdministrativeArea CivicStructure DefinedRegion Landform LandmarksOrHistoricalBuildings
    LocalBusiness Residence TouristAttraction TouristDestination`,
  PlaceOfWorship: `BuddhistTemple Church HinduTemple Mosque Synagogue`,
  Product: `DietarySupplement Drug IndividualProduct ProductCollection ProductGroup ProductModel SomeProducts Vehicle`,
  Project: `FundingAgency ResearchProject`,
  PublicationEvent: `BroadcastEvent OnDemandEvent`,
  PublicationIssue: `ComicIssue`,
  Residence: `ApartmentComplex GatedResidenceCommunity`,
  Resort: `SkiResort`,
  Review: `ClaimReview CriticReview EmployerReview MediaReview Recommendation UserReview`,
  Room: `HotelRoom MeetingRoom`,
  ScholarlyArticle: `MedicalScholarlyArticle`,
  Service: `BroadcastService CableOrSatelliteService FinancialProduct FoodService GovernmentService Taxi TaxiService
    WebAPI`,
  SocialMediaPosting: `BlogPosting DiscussionForumPosting`,
  SoftwareApplication: `MobileApplication OperatingSystem RuntimePlatform VideoGame WebApplication`,
  SportsActivityLocation: `BowlingAlley ExerciseGym GolfCourse HealthClub PublicSwimmingPool SkiResort SportsClub
    StadiumOrArena TennisComplex`,
  SportsOrganization: `SportsTeam`,
  Store: `AutoPartsStore BikeStore BookStore ClothingStore ComputerStore ConvenienceStore DepartmentStore
    ElectronicsStore Florist FurnitureStore GardenStore GroceryStore HardwareStore HobbyShop HomeGoodsStore
    JewelryStore LiquorStore MensClothingStore MobilePhoneStore MovieRentalStore MusicStore
    OfficeEquipmentStore OutletStore PawnShop PetStore ShoeStore SportingGoodsStore TireShop ToyStore
    WholesaleStore`,
  TechArticle: `APIReference`,
  UserInteraction: `UserBlocks UserCheckins UserComments UserDownloads UserLikes UserPageVisits UserPlays
    UserPlusOnes UserTweets`,
  Vehicle: `BusOrCoach Car Motorcycle MotorizedBicycle`,
  VideoObject: `VideoObjectSnapshot`,
  VisualArtwork: `CoverArt SequentialArt`,
  WebContent: `HealthTopicContent`,
  WebPage: `AboutPage CheckoutPage CollectionPage ContactPage FAQPage ItemPage MedicalWebPage ProfilePage QAPage
    RealEstateListing SearchResultsPage`,
  WebPageElement: `SiteNavigationElement Table WPAdBlock WPFooter WPHeader WPSideBar`,
};

const children = new Map(Object.entries(SUBTYPES).map(([type, names]) => [type, names.split(/\s+/)]));

const descendsFrom = (type: string, ancestor: string): boolean =>
  children.get(ancestor)?.some((child) => child === type || descendsFrom(type, child)) ?? false;

/** A type that is not listed counts by its name, since most are named after their parent, as `MusicEvent` is. */
export const isSubtype = (type: string, ancestor: string): boolean =>
  descendsFrom(type, ancestor) || (/^[A-Z]/.test(ancestor) && type.endsWith(ancestor));
